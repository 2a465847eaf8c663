"""Running chains: their settings, starts, threads and memory."""
