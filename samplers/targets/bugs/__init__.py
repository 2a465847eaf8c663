"""BUGS models. Loops are unrolled with NumPy, a statement at a time, into the same graph that formulas use."""
