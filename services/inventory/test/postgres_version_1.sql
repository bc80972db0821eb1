-- A database as schema version 1 stored it. Never edit this file.
CREATE SCHEMA paddock;
CREATE TABLE paddock.settings (
  schema_version integer NOT NULL,
  database_id text NOT NULL,
  stripe_count integer NOT NULL,
  stripe_hash text NOT NULL
);
CREATE TABLE paddock.fences (
  stripe integer PRIMARY KEY,
  fence bigint NOT NULL
) WITH (fillfactor = 50);
CREATE TABLE paddock.stock (
  sku bytea PRIMARY KEY,
  available bigint NOT NULL CHECK (available >= 0),
  reserved bigint NOT NULL CHECK (reserved >= 0),
  sold bigint NOT NULL CHECK (sold >= 0),
  received bigint NOT NULL
) WITH (fillfactor = 70);
CREATE TABLE paddock.ledger (
  entry bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT now(),
  request_id bytea NOT NULL,
  sku bytea NOT NULL,
  kind smallint NOT NULL,
  quantity bigint NOT NULL
);
CREATE TABLE paddock.outcomes (
  request_id bytea PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT now(),
  fingerprint bigint NOT NULL,
  code smallint NOT NULL,
  answer bytea NOT NULL
);
INSERT INTO paddock.settings VALUES (1, 'first', 64, 'xxh64');
INSERT INTO paddock.fences SELECT generate_series(0, 63), 7;
INSERT INTO paddock.stock VALUES ('mug', 3, 0, 2, 5);
INSERT INTO paddock.ledger (request_id, sku, kind, quantity) VALUES ('', 'mug', 2, 5), ('order-1', 'mug', 1, 2);
INSERT INTO paddock.outcomes (request_id, fingerprint, code, answer) VALUES ('order-1', -1, 0, '3');
