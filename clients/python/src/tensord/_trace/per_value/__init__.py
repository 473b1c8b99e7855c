"""Python on one record's values: an interpreter of the user's function, and the calls that it knows."""
