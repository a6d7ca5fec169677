"""What the set-up window does."""
