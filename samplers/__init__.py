"""Sampling, diagnostics and chain files, without Qt."""
