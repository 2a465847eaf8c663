"""Single chains, with no threads: advancing one, finding its start, and sending some out to explore."""
