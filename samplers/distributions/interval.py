"""JAGS's way to censor: x counts the cut points that lie below t. Intervals are closed on the right."""

from samplers.distributions.family import REAL, Family, Rule, Spelling

FAMILY = Family(
    (Spelling(("dinterval",), {"t": REAL, "cuts": Rule("-1/0", "1/0", "a number", rank=1)}),),
    "log(x == sum(t > cuts))",
    "sum(t > cuts)",
    support=("0", "length(cuts)"),
    whole=True,
)
