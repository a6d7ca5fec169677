"""Sums an order system's lines into result rows, for the standby job, backfill and the demo."""
