"""The programs that tensord is measured against, each started as a server of its own."""
