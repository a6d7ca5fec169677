"""The Overview page and its panels."""
