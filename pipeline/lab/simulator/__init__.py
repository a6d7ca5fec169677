"""A seeded, made-up chain on the last evening of its campaign."""
