CREATE TABLE tournament (
    title TEXT NOT NULL,
    table_size INTEGER NOT NULL,
    seed TEXT NOT NULL,  -- a whole number of any length
    finished INTEGER NOT NULL DEFAULT 0,
    organiser_key TEXT NOT NULL,
    tables_key TEXT NOT NULL
);

CREATE TABLE players (
    name TEXT PRIMARY KEY,
    dropped INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE absences (
    player TEXT NOT NULL REFERENCES players ON UPDATE CASCADE,
    round INTEGER NOT NULL,
    PRIMARY KEY (player, round)
);

CREATE TABLE rounds (
    number INTEGER PRIMARY KEY,
    stage TEXT NOT NULL CHECK (stage IN ('swiss', 'knockout', 'final'))
);

CREATE TABLE seats (
    round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
    table_number INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    player TEXT NOT NULL REFERENCES players ON UPDATE CASCADE,
    PRIMARY KEY (round, player),
    UNIQUE (round, table_number, seat)
);

-- Every report ever made. A correction adds a row and marks the earlier one 'replaced'.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    round INTEGER NOT NULL,
    table_number INTEGER NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('counts', 'replaced', 'set_aside')),
    source TEXT NOT NULL CHECK (source IN ('organiser', 'table')),
    outcome TEXT NOT NULL,  -- JSON: scores, open calls, conduct
    record TEXT REFERENCES blobs
);

CREATE UNIQUE INDEX one_result_a_table ON entries (round, table_number) WHERE status = 'counts';

-- The pictures and measurements that an entry's replay shows.
CREATE TABLE evidence (
    entry INTEGER NOT NULL REFERENCES entries,
    name TEXT NOT NULL,
    content TEXT NOT NULL REFERENCES blobs,
    PRIMARY KEY (entry, name)
);

-- Stored once by content, since a corrected game brings the same pictures again.
CREATE TABLE blobs (
    sha256 TEXT PRIMARY KEY,
    content BLOB NOT NULL
);

CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,  -- ISO 8601, UTC
    who TEXT NOT NULL,
    kind TEXT NOT NULL,
    details TEXT NOT NULL  -- JSON
);
