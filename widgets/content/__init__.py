"""Each page's sentences and tables. No Qt."""
