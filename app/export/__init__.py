"""A page as a file: CSV, Excel, PNG or PDF, stamped with its time, route and filter."""
