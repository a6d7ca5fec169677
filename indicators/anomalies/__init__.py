"""Which stores need a call: what each should have sold, and which are too far from it."""
