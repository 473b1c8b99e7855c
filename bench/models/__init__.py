"""Exported models, against the runtimes that people serve them with."""
