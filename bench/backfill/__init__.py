"""Files through the back-fill, in this process."""
