-- What version 2 adds to schema.sql. A new file is made the way an old one is upgraded, so they never differ.

-- JSON. While it is null, each table chooses its own.
ALTER TABLE tournament ADD COLUMN variant TEXT;
ALTER TABLE tournament ADD COLUMN auto_accept INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tournament ADD COLUMN round_minutes INTEGER NOT NULL DEFAULT 15;

ALTER TABLE players ADD COLUMN checked_in INTEGER NOT NULL DEFAULT 0;

-- Records are never rewritten, so they may still have these. No player: the name was removed.
CREATE TABLE former_names (
    name TEXT PRIMARY KEY,
    player TEXT
);

-- The secret from which the codes on a round's slips are made.
ALTER TABLE rounds ADD COLUMN secret TEXT NOT NULL DEFAULT '';
UPDATE rounds SET secret = lower(hex(randomblob(16)));

-- A running clock has an end, in Unix time. A paused one has the seconds left.
CREATE TABLE clocks (
    round INTEGER PRIMARY KEY REFERENCES rounds ON DELETE CASCADE,
    ends_at_s REAL,
    left_s REAL
);

CREATE TABLE time_calls (
    round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
    table_number INTEGER NOT NULL,
    PRIMARY KEY (round, table_number)
);

-- Table 0 is none.
CREATE TABLE cameras (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    table_number INTEGER NOT NULL
);

-- How the record begins, to find a game that has been entered before without reading all records.
ALTER TABLE entries ADD COLUMN opening TEXT;
CREATE INDEX entries_by_opening ON entries (opening);

-- One for each change. Its lines of the history are those from `id` to `last_event`.
CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    last_event INTEGER NOT NULL,
    request TEXT UNIQUE,  -- given by the page, so that a request sent twice is carried out once
    rows TEXT NOT NULL,  -- JSON: for each table, the rows that went and those that came
    undoes TEXT NOT NULL  -- JSON: the actions that this one took back
);
