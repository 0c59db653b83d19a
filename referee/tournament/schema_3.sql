-- What version 3 adds: house rules. The variant's JSON may now hold `target` and `close_calls` too.

-- A player without a row has none, unless the variant is null and their table gives them some.
CREATE TABLE handicaps (
    player TEXT PRIMARY KEY REFERENCES players ON UPDATE CASCADE ON DELETE CASCADE,
    head_start_s REAL NOT NULL,
    is_child INTEGER NOT NULL
);
