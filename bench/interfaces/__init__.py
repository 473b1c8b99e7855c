"""One exported notebook through every interface, against the code that it replaces."""
