"""The distributions, one family a file, under each of their names."""

from importlib import import_module
from pkgutil import iter_modules

from samplers.distributions.family import Family, Spelling

FAMILIES = tuple(
    family
    for module in iter_modules(__path__)
    for family in vars(import_module(f"{__name__}.{module.name}")).values()
    if isinstance(family, Family)
)

DISTRIBUTIONS: dict[str, tuple[Family, Spelling]] = {
    name: (family, spelling) for family in FAMILIES for spelling in family.spellings for name in spelling.names
}
