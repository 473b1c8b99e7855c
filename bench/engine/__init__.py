"""One of tensord's operators, called in this process."""
