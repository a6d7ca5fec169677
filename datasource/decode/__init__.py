"""From raw rows, of Kafka or SQL alike, to ledger batches."""
