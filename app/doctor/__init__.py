"""Checks every hop between a board and its figures."""
