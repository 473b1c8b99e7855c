"""Measures tensord against its peers. Run it with scripts/bench."""
