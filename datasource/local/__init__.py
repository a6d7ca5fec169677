"""What this computer keeps between runs: the cache, preferences and notes."""
