"""Commands, settings and wiring: the only package that knows every part."""
