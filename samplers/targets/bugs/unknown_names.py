"""What to say about a name that means nothing in a model."""

from collections.abc import Collection, Mapping, Sequence

from samplers.errors import InputError, suggestion
from samplers.language.syntax import Variable
from samplers.targets.bugs.relations import Relation

_FROM_R = {
    "pi": "For the number, write pi <- 3.141592653589793; for a parameter, give it a prior.",
    "TRUE": "Write 1.",
    "FALSE": "Write 0.",
    "Inf": "For no limit, leave the place blank, as in T(0, ).",
    "NA": "NA belongs in the data; in a model, simply leave the element undefined.",
}

MISSING_FUNCTIONS = {
    "cut": "A model with it has no joint distribution to sample. Fit the two parts one after the other.",
    "cumulative": "Write the distribution function with its parameters, as in pnorm(y, mu, tau).",
    "density": "Write the density with its parameters, as in dnorm(y, mu, tau).",
    "deviance": "Write -2 * logdensity.norm(y, mu, tau), or its kin. The total is monitored as deviance.",
    "gammap": "Write pgamma(x, a, 1).",
    "replicate.post": "Give a new name the same distribution, as in y.rep[i] ~ dnorm(mu[i], tau).",
    "post.p.value": "Give a new name the same distribution, and monitor step(y.rep[i] - y[i]).",
    "var": "Write pow(sd(x[]), 2).",
}


def unknown_variable(
    variable: Variable, relations: Mapping[str, Sequence[Relation]], data: Collection[str]
) -> InputError:
    name = variable.name
    loops = [loop for group in relations.values() for relation in group for loop in relation.loops]
    for loop in (loop for loop in loops if loop.counter.name == name):
        cause = f"{name} counts the loop on line {loop.counter.place.line}, and has no value here."
        return InputError(f"{cause} It is used outside that loop, or with an index: check the braces.", variable.place)
    usual = "Add it to the data" if data else "No data have been given; add them"
    limit = any(variable in loop.over.variables() for loop in loops)
    usual += "." if limit else ", or give it a prior."
    advice = _FROM_R.get(name) or suggestion(name, [*data, *relations]).strip() or usual
    return InputError(f"{name} is not in the data, and no statement defines it. {advice}", variable.place)
