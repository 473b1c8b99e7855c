"""Steps on plain Values that the pandas, per-value and polars front ends share."""
