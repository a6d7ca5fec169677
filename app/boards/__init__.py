"""The three things that a board is opened on: the demo, order files, or servers."""
