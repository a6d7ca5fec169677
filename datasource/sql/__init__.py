"""The `tables` and `standby` routes, and everything else that is read from the database."""
