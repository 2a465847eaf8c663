"""The distributions, one family a file, under each of their names."""

from samplers.distributions import beta, binomial, gamma, lognormal, normal, poisson, student, uniform
from samplers.distributions.family import Family, Spelling

FAMILIES = tuple(module.FAMILY for module in (normal, lognormal, uniform, student, gamma, beta, binomial, poisson))

DISTRIBUTIONS: dict[str, tuple[Family, Spelling]] = {
    name: (family, spelling) for family in FAMILIES for spelling in family.spellings for name in spelling.names
}
