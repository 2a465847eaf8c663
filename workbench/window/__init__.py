"""The main window: its commands, toolbar, docks and looks."""
