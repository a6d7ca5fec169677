"""The result tables and topics: their shape, creation, writing and pruning."""
