"""Short chains that are run for what they show of a target, and are no part of a run."""

import numpy as np
from numpy.random import Generator

from samplers.chains.starts import starts_for
from samplers.chains.walker import Plan, Walker, stream
from samplers.draws import Floats
from samplers.kernel import Kernel
from samplers.markov import slice
from samplers.targets.target import Target


def walk(target: Target, kernel: Kernel, start: Floats, burn_in: int, draws: int, generator: Generator) -> Floats:
    """The draws of one chain, shaped (draws, unknowns). There are fewer if it halts."""
    walker = Walker(Plan(target, kernel, target.unknowns, burn_in), 0, target.named(start), generator)
    walker.advance(burn_in + draws, burn_in + draws)
    return walker.chain.values[:, burn_in:].T


def explore(target: Target) -> Floats:
    """Points from the target, more or less. They are always the same, whatever a run's seed."""
    kernel, starts = slice.build(target, {"directions": "learnt"}, 200), starts_for(target)
    generators = [stream(0, number) for number in range(8)]
    points = (target.vector(starts.complete({}, (), generator)) for generator in generators)
    return np.vstack(
        [walk(target, kernel, point, 200, 250, each) for point, each in zip(points, generators, strict=True)]
    )
