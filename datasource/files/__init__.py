"""CSV, Excel and Parquet files, and the order exports in them."""
