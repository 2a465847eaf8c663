"""One grammar, BUGS's, for formulas, conditionals, proposals and models."""
