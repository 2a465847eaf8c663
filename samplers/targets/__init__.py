"""Every kind of typed text, and a Python function, becomes one frozen `Target`."""
