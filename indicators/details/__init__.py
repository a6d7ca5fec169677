"""Products, stock and members: what is asked of the detail tables, and what comes back."""
