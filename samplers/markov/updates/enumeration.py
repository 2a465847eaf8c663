"""Exact draws of discrete unknowns with few values, by working out the density at each."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from samplers.distributions import categorical
from samplers.markov.updates.gaussian import GaussianUpdate
from samplers.markov.updates.labels import FEW_VALUES, draw_from_logs, label_updates
from samplers.markov.updates.update import Joint, Update
from samplers.tape.calling import run
from samplers.tape.encoding import encode, work_of
from samplers.tape.flow import code_for
from samplers.tape.machine import Cell, Operation, Tape, Vector
from samplers.tape.nodes import Nodes, joined

_MOST_VALUES = 30  # of a count; a category's values have no order for slicing to use, so all are tried
_MOST_COLLAPSED = 3
_MOST_COLLAPSED_WORK = 2_000_000


@Operation
def enumerate_values(x: Cell, density: Tape, low: int, count: int, weights: Vector, generator: Generator) -> None:
    """The current value is tried last, since it is the likeliest to be kept and the tape's nodes must match it."""
    current = int(x.value) - low
    for turn in range(1, count + 1):
        k = (current + turn) % count
        x.value = low + k
        weights[k] = run(density)
    chosen = draw_from_logs(generator, weights, weights, count)
    if chosen >= 0 and low + chosen != x.value:
        x.value = low + chosen
        run(density)


def enumerations(joint: Joint, blocks: Sequence[GaussianUpdate]) -> Iterator[Update]:
    """A single number is collapsed if it can be, small groups are drawn as labels, and the rest one by one."""
    graph, ranges, target = joint.graph, joint.model.ranges, joint.target
    counts = np.intersect1d(joint.model.singles, target.unknowns[target.whole])
    categories = joined(site.x for site in joint.model.sampled if site.law.family is categorical.FAMILY)
    x = counts[(ranges.high[counts] - ranges.low[counts] < _MOST_VALUES) | np.isin(counts, categories)]
    x = x[(np.abs(ranges.low[x]) < 1e9) & (np.ceil(ranges.low[x]) <= ranges.high[x])]
    if not len(x):
        return
    low, sizes = np.ceil(ranges.low[x]).astype(int), (np.floor(ranges.high[x]) - np.ceil(ranges.low[x])).astype(int) + 1
    weights, remaining = graph.block(np.zeros(sizes.max())), np.ones(len(x), bool)
    scalars = joined(site.x for site in joint.model.sampled if site.array.nodes.size == 1)
    for k in np.flatnonzero(np.isin(x, scalars))[:_MOST_COLLAPSED]:
        if blocks and (collapsed := _collapsed(joint, x[[k]], blocks[0], low[k], sizes[k], weights)):
            remaining[k] = False
            yield collapsed
    if remaining.any():
        for update in label_updates(joint, x[remaining], low[remaining], sizes[remaining]):
            remaining &= ~np.isin(x, update.moves)
            yield update
    if remaining.any():
        tapes, needs, covered = joint.tapes(x[remaining])
        code = enumerate_values(x[remaining], tapes, low[remaining], sizes[remaining], weights)
        yield Update("enumeration", FEW_VALUES, x[remaining], [code], needs, covered)


def _collapsed(joint: Joint, x: Nodes, block: GaussianUpdate, low: int, size: int, weights: int) -> Update | None:
    """Weigh each value with the normal block integrated out, and then draw the block afresh.

    Otherwise a change point or a model indicator sticks once the coefficients have settled to fit it.
    """
    graph, solver, mine = joint.graph, block.factorisation, joint.depending_on(x)[joint.terms]
    theirs = joint.depending_on(block.moves)[joint.terms]
    work = size * (work_of(graph, joint.flow.nodes).sum() + solver.factorise.work)
    if not (mine & theirs).any() or work > _MOST_COLLAPSED_WORK:
        return None
    terms = joined([joint.terms[mine], [solver.log_integral]])
    total = graph.grand_total(terms, np.append(joint.weights[mine], 1))
    inputs, summing = code_for(graph, joined([block.needs, terms])), encode(graph, joined([total]))
    density = Tape([inputs, solver.factorise, summing], total)
    code = [enumerate_values(x, density, low, size, weights), solver.draw]
    why = "each of its few values is weighed with the normal block integrated out, which is then drawn to match"
    return Update("collapsed enumeration", why, joined([x, block.moves]), code)
