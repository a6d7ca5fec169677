"""Queries of the detail tables. They are apart from the live routes, and can never disturb them."""
