"""`salesdeck report`: the figures with no window."""
