"""Since when, and why."""
