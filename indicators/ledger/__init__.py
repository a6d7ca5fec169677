"""The last value of every key, by day and hour."""
