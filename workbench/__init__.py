"""The command line and the Qt application."""
