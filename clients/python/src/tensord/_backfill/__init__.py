"""A pipeline over a file of any size, to Parquet."""
