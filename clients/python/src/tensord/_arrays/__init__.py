"""Arrays from any library's columns, with no value changed."""
