"""The Products, Stock and Members pages."""
