"""The docks of a BUGS model: its text, its data, its inits and its nodes."""
