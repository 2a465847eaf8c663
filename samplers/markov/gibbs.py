"""Gibbs sampling (Geman and Geman 1984): draw each variable from its distribution given the others."""

from samplers.drawing import Drawing
from samplers.kernel import Kernel, Method, Options
from samplers.markov import slice
from samplers.tape.machine import Tape
from samplers.targets.target import Target


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    if not target.conditionals:  # each conditional is then the density along an axis
        return slice.build(target, {"directions": "axes"}, burn_in)
    graph, slots = target.graph.copy(), target.unknowns
    statements = [(target.names[each.variable], slots[each.variable], each.law) for each in target.conditionals]
    drawing = Drawing(graph, target, statements)
    return Kernel(graph, Tape(drawing.code), failure=drawing.failure)


METHOD = Method(
    "gibbs",
    "Gibbs",
    "Draws each variable in turn from its full conditional: the typed one, or else by slicing the density.",
    lambda target: None,
    build,
)
