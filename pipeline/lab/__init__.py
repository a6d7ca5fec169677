"""A simulated chain and local servers, for the demo, drills and tests."""
