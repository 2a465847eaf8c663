"""The command line and the Qt application."""

__version__ = "0.2.0"
