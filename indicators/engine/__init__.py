"""The one place where sales are added up. Start at `summary.py`."""
