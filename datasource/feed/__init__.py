"""One source's routes: their health, their checks, and which is shown."""
