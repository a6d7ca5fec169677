"""Qt views of an immutable snapshot. No I/O and no business arithmetic."""
