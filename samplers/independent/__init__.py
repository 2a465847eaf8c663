"""Methods whose draws are independent, one a file."""
