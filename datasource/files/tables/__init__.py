"""Reads CSV, Excel and Parquet files the way people save them."""
