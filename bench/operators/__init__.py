"""Maths against NumPy, and text and time against pandas and polars, on one thread."""
