"""The running server, over loopback."""
