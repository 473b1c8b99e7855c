"""Imports the modules that fill the tables of `calls`."""
