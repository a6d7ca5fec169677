"""The `stream` route."""
