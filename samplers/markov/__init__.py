"""Markov chain methods, one a file."""
