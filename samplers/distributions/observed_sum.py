"""JAGS's way to observe a sum of unknowns. `targets/bugs/sums.py` rewrites it into something that can be sampled."""

from samplers.distributions.family import REAL, Family, Spelling

FAMILY = Family((Spelling(("dsum",), {"terms": REAL.array()}, repeats=True),), "log(x == sum(terms))", "sum(terms)")
