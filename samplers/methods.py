"""The table of sampling methods, and the choice that `auto` makes."""

from collections.abc import Mapping

from samplers.errors import InputError, suggestion
from samplers.independent import abc, composition, importance, inverse_cdf, rejection
from samplers.kernel import Method, Options
from samplers.markov import gibbs, metropolis, nuts, slice, tempering
from samplers.targets.target import Target

AUTO = "auto"
_FEW = 8  # variables; beyond this, gradients pay

_MODULES = (metropolis, gibbs, slice, nuts, tempering, inverse_cdf, rejection, importance, composition, abc)

METHODS: dict[str, Method] = {module.METHOD.name: module.METHOD for module in _MODULES}


def method_for(target: Target, name: str, given: Mapping[str, object] = {}) -> Method:
    """The named method, if it applies. `auto` takes the best one that has the options that are `given`."""
    if name == AUTO:
        best = METHODS[_best(target)]
        usable = (method for method in (best, *METHODS.values()) if not method.objection(target))
        return next((method for method in usable if given.keys() <= option_names(method)), best)
    if name not in METHODS:
        advice = suggestion(name, METHODS) or f" The samplers are {', '.join([AUTO, *METHODS])}."
        raise InputError(f"There is no sampler called {name}.{advice}")
    if objection := METHODS[name].objection(target):
        raise InputError(f"The sampler {name} does not apply. {objection}")
    return METHODS[name]


def _best(target: Target) -> str:
    if target.model:
        return "gibbs" if target.model.terms else "composition"
    if target.conditionals:
        return "gibbs"
    return "nuts" if len(target.names) > _FEW and nuts.suits(target) else "slice"


def option_names(method: Method) -> set[str]:
    return {option.name for option in method.options}


def read_options(method: Method, given: Mapping[str, str | float]) -> Options:
    """A checked value for each of the method's options."""
    for name in given.keys() - option_names(method):
        owners = [other.name for other in METHODS.values() if name in option_names(other)]
        advice = f" It belongs to {' and '.join(owners)}." if owners else suggestion(name, option_names(method))
        raise InputError(f"{method.name} has no option called {name}.{advice}")
    return {each.name: each.read(given[each.name]) if each.name in given else each.default for each in method.options}
