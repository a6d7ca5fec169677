"""The window that comes before a board: the demo, a file, or servers."""
