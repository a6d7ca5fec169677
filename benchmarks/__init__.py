"""Measurements against real servers. They run by `./dev bench NAME`, never in CI."""
