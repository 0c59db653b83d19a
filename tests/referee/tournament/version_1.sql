-- A tournament as schema version 1 stored it. It must keep opening, so it is never regenerated.
PRAGMA application_id = 1297043283;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE absences (
    player TEXT NOT NULL REFERENCES players ON UPDATE CASCADE,
    round INTEGER NOT NULL,
    PRIMARY KEY (player, round)
);
CREATE TABLE blobs (
    sha256 TEXT PRIMARY KEY,
    content BLOB NOT NULL
);
INSERT INTO "blobs" VALUES('5755c414ba843df52344bc3a05ae477172afdbfd4aff931458103d0c8e5cff67',CAST('{"type": "game", "format": 1, "players": ["Ann", "\u0411\u043e\u0433\u0434\u0430\u043d"], "tokens": ["moose", "t1", "t2", "t3", "t4", "t5", "t6", "t7"], "moose": "moose"}
{"type": "card", "at": 10.0, "objects": ["t1"]}
{"type": "press", "at": 11.1, "player": "Ann", "hand": "left", "token": "t1", "margin": 0.01}
{"type": "close", "at": 18.0}
{"type": "card", "at": 20.0, "objects": ["t2"]}
{"type": "press", "at": 21.2, "player": "Ann", "hand": "left", "token": "t2", "margin": 0.01}
{"type": "close", "at": 28.0}
{"type": "card", "at": 30.0, "objects": ["t3"]}
{"type": "press", "at": 31.3, "player": "Ann", "hand": "left", "token": "t3", "margin": 0.01}
{"type": "close", "at": 38.0}
{"type": "card", "at": 40.0, "objects": ["t4"]}
{"type": "press", "at": 41.4, "player": "Ann", "hand": "left", "token": "t4", "margin": 0.01}
{"type": "close", "at": 48.0}
{"type": "card", "at": 50.0, "objects": ["t5"]}
{"type": "press", "at": 51.5, "player": "Ann", "hand": "left", "token": "t5", "margin": 0.01}
{"type": "close", "at": 58.0}
{"type": "card", "at": 60.0, "objects": ["t6"]}
{"type": "press", "at": 61.6, "player": "Ann", "hand": "left", "token": "t6", "margin": 0.01}
{"type": "close", "at": 68.0}
{"type": "card", "at": 70.0, "objects": ["t7"]}
{"type": "press", "at": 71.7, "player": "Ann", "hand": "left", "token": "t7", "margin": 0.01}
{"type": "close", "at": 78.0}
' AS BLOB));
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    round INTEGER NOT NULL,
    table_number INTEGER NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('counts', 'replaced', 'set_aside')),
    source TEXT NOT NULL CHECK (source IN ('organiser', 'table')),
    outcome TEXT NOT NULL,  -- JSON: scores, open calls, conduct
    record TEXT REFERENCES blobs
);
INSERT INTO "entries" VALUES(1,1,1,'counts','organiser','{"scores": {"Ann": 7, "Богдан": 0}, "calls": [], "held": false, "conduct": {"Ann": {"reactions_s": [1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7], "presses": 7, "penalty_tokens": 0, "false_moose": 0, "false_starts": 0}, "Богдан": {"reactions_s": [], "presses": 0, "penalty_tokens": 0, "false_moose": 0, "false_starts": 0}}, "typed": false}','5755c414ba843df52344bc3a05ae477172afdbfd4aff931458103d0c8e5cff67');
CREATE TABLE evidence (
    entry INTEGER NOT NULL REFERENCES entries,
    name TEXT NOT NULL,
    content TEXT NOT NULL REFERENCES blobs,
    PRIMARY KEY (entry, name)
);
CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,  -- ISO 8601, UTC
    who TEXT NOT NULL,
    kind TEXT NOT NULL,
    details TEXT NOT NULL  -- JSON
);
INSERT INTO "history" VALUES(1,'2026-12-25T02:37:16+00:00','tests','created','{"count": 2, "size": 4, "seed": 1}');
INSERT INTO "history" VALUES(2,'2026-12-25T02:37:16+00:00','tests','seated','{"round": 1, "players": 2, "tables": 1}');
INSERT INTO "history" VALUES(3,'2026-12-25T02:37:16+00:00','tests','entered','{"round": 1, "table": 1, "scores": "Ann 7, Богдан 0", "before": ""}');
CREATE TABLE players (
    name TEXT PRIMARY KEY,
    dropped INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "players" VALUES('Ann',0);
INSERT INTO "players" VALUES('Богдан',0);
CREATE TABLE rounds (
    number INTEGER PRIMARY KEY,
    stage TEXT NOT NULL CHECK (stage IN ('swiss', 'knockout', 'final'))
);
INSERT INTO "rounds" VALUES(1,'swiss');
CREATE TABLE seats (
    round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
    table_number INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    player TEXT NOT NULL REFERENCES players ON UPDATE CASCADE,
    PRIMARY KEY (round, player),
    UNIQUE (round, table_number, seat)
);
INSERT INTO "seats" VALUES(1,1,1,'Богдан');
INSERT INTO "seats" VALUES(1,1,2,'Ann');
CREATE TABLE tournament (
    title TEXT NOT NULL,
    table_size INTEGER NOT NULL,
    seed TEXT NOT NULL,  -- a whole number of any length
    finished INTEGER NOT NULL DEFAULT 0,
    organiser_key TEXT NOT NULL,
    tables_key TEXT NOT NULL
);
INSERT INTO "tournament" VALUES('Cup',4,'1',0,'organiser','tables');
CREATE UNIQUE INDEX one_result_a_table ON entries (round, table_number) WHERE status = 'counts';
COMMIT;
