"""The last known view and closed days, kept on disk for one source."""
