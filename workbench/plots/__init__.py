"""The machinery that the plot panels draw with."""
