"""A running board: its session, windows, reloading and supervisor."""
