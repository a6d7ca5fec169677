"""Order exports: from a file as someone saved it to order lines."""
