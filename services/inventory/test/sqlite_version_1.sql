-- A database as schema version 1 wrote it. Every later release must open it.
PRAGMA journal_mode = WAL;
PRAGMA application_id = 1346650955;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE settings (
    database_id TEXT NOT NULL,
    stripe_count INTEGER NOT NULL,
    stripe_hash TEXT NOT NULL
  ) STRICT;
INSERT INTO settings VALUES('01a2d7a1-da2f-7cbf-ac08-25139edf2623',64,'xxh64');
CREATE TABLE fences (
    stripe INTEGER PRIMARY KEY,
    fence INTEGER NOT NULL
  ) STRICT;
INSERT INTO fences VALUES(19,1);
CREATE TABLE stock (
    sku TEXT PRIMARY KEY,
    available INTEGER NOT NULL CHECK (available >= 0),
    reserved INTEGER NOT NULL CHECK (reserved >= 0),
    sold INTEGER NOT NULL CHECK (sold >= 0),
    received INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
INSERT INTO stock VALUES('mug',13,0,2,15);
CREATE TABLE ledger (
    entry INTEGER PRIMARY KEY,
    at_millis INTEGER NOT NULL,
    request_id TEXT NOT NULL,
    sku TEXT NOT NULL,
    kind INTEGER NOT NULL,
    quantity INTEGER NOT NULL
  ) STRICT;
INSERT INTO ledger VALUES(1,1798914039313,'set','mug',2,10);
INSERT INTO ledger VALUES(2,1798914039345,'add','mug',3,5);
INSERT INTO ledger VALUES(3,1798914039371,'sale','mug',1,2);
CREATE TABLE outcomes (
    request_id TEXT PRIMARY KEY,
    at_millis INTEGER NOT NULL,
    fingerprint INTEGER NOT NULL,
    code INTEGER NOT NULL,
    answer TEXT NOT NULL
  ) STRICT, WITHOUT ROWID;
INSERT INTO outcomes VALUES('add',1798914039345,3160955305445422365,0,'15');
INSERT INTO outcomes VALUES('late',1798914039400,-4492376932996640953,9,'"mug" is sold out: 99 wanted, 13 available');
INSERT INTO outcomes VALUES('sale',1798914039371,7423846114311357792,0,'13');
INSERT INTO outcomes VALUES('set',1798914039313,6020443135677316863,0,'10');
WITH RECURSIVE n(i) AS (SELECT 0 UNION SELECT i + 1 FROM n WHERE i < 63)
  INSERT OR IGNORE INTO fences SELECT i, 0 FROM n;
COMMIT;
