"""Lists of numbers to and from JSON in batches, against a library's call for each number."""
