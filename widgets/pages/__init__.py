"""The pages, and the registry that names them."""
