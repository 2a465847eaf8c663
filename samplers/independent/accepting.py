"""Keeping or discarding a proposal, as rejection and ABC do."""

from samplers.tape.graph import Graph
from samplers.tape.machine import Code, Operation, Tally

NOTHING_ACCEPTED = 1_000_000  # a value of `Tally.halted` that is no statement's number


@Operation
def keep_if(kept: float, patience: float, tally: Tally) -> None:
    tally.proposed += 1
    tally.accepted += kept
    tally.discarded = 1 - kept
    if tally.accepted == 0 and tally.proposed >= patience and tally.iteration == 0:
        tally.halted = NOTHING_ACCEPTED


def keeping(graph: Graph, kept: int, cost: int) -> Code:
    """A chain gives up after a few seconds' work, at `cost` operations a proposal, without one acceptance."""
    return keep_if(kept, graph.constants(float(f"{min(max(2e8 / cost, 1e4), 1e7):.0e}")))
