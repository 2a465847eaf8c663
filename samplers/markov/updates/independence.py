"""Metropolis-Hastings for a whole block, with a proposal that is fitted to the posterior in burn-in.

When the posterior is close to normal, one evaluation of the density gives a nearly independent draw.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from samplers.draws import Floats
from samplers.markov.coordinates import Coordinates
from samplers.markov.metric import fit_metric
from samplers.tape.arrays import copy, dot
from samplers.tape.calling import run
from samplers.tape.flow import code_for
from samplers.tape.fusing import fuse
from samplers.tape.graph import Graph
from samplers.tape.machine import Matrix, Record, Tape, Vector, costing
from samplers.tape.nodes import joined

MOST_UNKNOWNS = 60
_TRIES = 4  # proposals in one sweep


class Proposal(Record):
    df: float
    accepted: float
    proposed: float


@costing(150, wide=True)
def propose(
    u: Vector,
    log_density: Tape,
    tries: int,
    fit: Proposal,
    centre: Vector,
    factor: Matrix,
    inverse: Matrix,
    work: Matrix,
    generator: Generator,
) -> None:
    """The proposal is Student's t: `centre + factor @ z`."""
    old, z, new_z, size = work[0], work[1], work[2], len(u)
    current = run(log_density)
    for k in range(size):
        old[k], new_z[k] = u[k], u[k] - centre[k]
    for k in range(size):
        z[k] = dot(inverse[k], new_z)
    for _ in range(tries):
        spread = math.sqrt(fit.df / 2 / generator.standard_gamma(fit.df / 2))
        for k in range(size):
            new_z[k] = spread * generator.standard_normal()
        for k in range(size):
            u[k] = centre[k] + dot(factor[k], new_z)
        log_q = (fit.df + size) / 2 * math.log((fit.df + dot(new_z, new_z)) / (fit.df + dot(z, z)))
        proposed = run(log_density)
        fit.proposed += 1
        if proposed < math.inf and current - generator.standard_exponential() < proposed + log_q:
            current = proposed
            fit.accepted += 1
            copy(old, u)
            copy(z, new_z)
    copy(u, old)


class Independence:
    def __init__(self, graph: Graph, coordinates: Coordinates) -> None:
        size = len(coordinates.u)
        blocks = [graph.block(values) for values in (np.zeros(size), np.eye(size), np.eye(size))]
        self._centre, self._factor, self._inverse = map(graph.elements, blocks)
        self.fit = int(graph.records(Proposal, df=6 + 2 * size)[0])
        with coordinates.reparameterised() as root:
            fuse(graph, [root])
            fixed, moving = coordinates.codes(np.array([root], np.int32))
            density, work = Tape([moving], root), graph.block(np.zeros((3, size)))
            moves = propose(coordinates.block, density, _TRIES, self.fit, *blocks, work)
            moves = replace(moves, work=_TRIES * (150 + 25 * size))
            self.code = [*coordinates.enter, fixed, moves, code_for(graph, coordinates.x)]
        self.state = {"proposal": joined([self._centre, self._factor, self._inverse, Proposal.slots(self.fit)[1:]])}

    def fit_to(self, values: Floats, draws: Floats, gradients: Floats) -> bool:
        """False if these are too few, or say nothing of some coordinate."""
        size = draws.shape[1]
        if len(draws) < 1.5 * size + 15:
            return False
        scales, axes, stretches = fit_metric(draws, gradients, size, least_ratio=1)
        if np.isnan(scales).any():
            return False
        factor = scales[:, None] * (np.eye(size) + axes.T * stretches @ axes)
        values[self._centre] = draws.mean(axis=0) + factor @ factor.T @ gradients.mean(axis=0)  # exact for a normal
        values[self._factor] = factor.ravel()
        values[self._inverse] = ((np.eye(size) - axes.T * (stretches / (1 + stretches)) @ axes) / scales).ravel()
        return True

    def acceptance(self, values: Floats) -> float:
        fit = Proposal.at(values, self.fit)
        return float(fit.accepted / max(fit.proposed, 1))
