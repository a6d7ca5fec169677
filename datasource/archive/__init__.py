"""Closed days as totals by store and channel, however many a period needs."""
