"""What the figures mean and how they add up. No Qt, no I/O and no clock."""
