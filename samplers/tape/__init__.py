"""Flat instructions over an array of values, run by small functions that are compiled once."""
