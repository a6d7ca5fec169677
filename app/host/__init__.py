"""This computer: folders, logs and standard error."""
