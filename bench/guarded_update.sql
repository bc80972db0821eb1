-- The peer's purchase: one statement, so one round trip and the shortest hold
-- on the row.
WITH sale AS (
  UPDATE stock SET available = available - 1 WHERE sku = 'hot' AND available >= 1 RETURNING sku
)
INSERT INTO ledger (sku, quantity) SELECT sku, 1 FROM sale;
