"""Colours, fonts, number formats and wording."""
