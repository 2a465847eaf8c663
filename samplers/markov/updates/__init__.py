"""Gibbs sampling of a model: each kind of update in a file, all derived from the one joint density."""
