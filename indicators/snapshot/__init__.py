"""All that a screen is given, and how far it can be trusted."""
