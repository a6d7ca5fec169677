"""`salesdeck alert`: tells people of each incident once, and again when it clears."""
