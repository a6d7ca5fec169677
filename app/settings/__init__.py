"""The settings file: its schema, how it is read, and what it sets up."""
