"""The distributions that cannot be drawn from: a flat prior, and a likelihood that the model spells out."""

from samplers.distributions.family import REAL, Family, Spelling

FLAT = Family((Spelling(("dflat",), {}),), "0")
LOG_LIKELIHOOD = Family((Spelling(("dloglik",), {"value": REAL}),), "value", pinned="1")  # x is a dummy
