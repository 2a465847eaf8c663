"""Running chains: their settings, their threads and what they record."""
