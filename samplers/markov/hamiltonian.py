"""The no-U-turn transition (Hoffman and Gelman 2014), with multinomial sampling (Betancourt 2017).

The tree is built in a loop, with checkpoints for the U-turn tests (Phan, Pradhan and Jankowiak 2019). All of it
happens in whitened coordinates z, with u = origin + scales * (I + axes' diag(stretches) axes) z.
"""

import math

from numpy.random import Generator

from samplers.tape.arithmetic import log_add_exp
from samplers.tape.arrays import add, copy, dot
from samplers.tape.calling import run, wide_helper
from samplers.tape.machine import Ints, Matrix, Record, Tally, Tape, Values, Vector, costing

MAX_DEPTH = 10
_DIVERGENCE = 1000.0  # the error in energy at which a trajectory is given up

# The rows of the work space. Each end of the trajectory has a position, a momentum and a gradient.
_ORIGIN, _SPARE, _CHOSEN, _CANDIDATE, _SUM, _PART_SUM, _ENDS = range(7)
_MARKS = _ENDS + 6
_MARK_SUMS = _MARKS + MAX_DEPTH
WORK_ROWS = _MARK_SUMS + MAX_DEPTH


class Flight(Record):
    step: float
    aim: float  # the mean acceptance that tuning seeks
    deepest: float
    rank: float  # how many rows of `axes` are in use
    leaps: float
    stride: float  # of the leap that is being made; negative when it is backwards in time
    acceptance: float
    divergent: float
    divergences: float  # since the chain began
    error: float


@wide_helper
def _stretch(x: Vector, axes: Matrix, stretches: Vector, rank: int) -> None:
    for r in range(rank):
        add(x, stretches[r] * dot(axes[r], x), axes[r])


@wide_helper
def _has_turned(first: Vector, last: Vector, total: Vector, before: Vector, share: float) -> bool:
    """Whether the stretch whose momenta sum to `total - share * before` has begun to double back at either end."""
    at_first = at_last = 0.0
    for k in range(len(total)):
        span = total[k] - share * before[k]
        at_first, at_last = at_first + span * first[k], at_last + span * last[k]
    return not (at_first > 0 and at_last > 0)


@costing(0, wide=True)
def no_u_turn(
    u: Vector,
    density: Tape,
    slopes: Ints,
    scales: Vector,
    axes: Matrix,
    stretches: Vector,
    work: Matrix,
    flight: Flight,
    values: Values,
    tally: Tally,
    generator: Generator,
) -> None:
    """Move `u`. `density` gives its log density, and leaves the gradient in the slots `slopes`."""
    size, rank = len(u), min(max(int(flight.rank), 0), len(axes))
    step = flight.step * (0.85 + 0.3 * generator.random())  # a fixed step can resonate with the target
    copy(work[_ORIGIN], u)
    for k in range(size):
        work[_CHOSEN, k] = work[_ENDS, k] = 0.0
        work[_SUM, k] = work[_ENDS + 1, k] = generator.standard_normal()
    log_weight = log_part = energy = chances = 0.0
    leaps, leaf, depth, end, stride = -1, 0, 0, _ENDS, 0.0
    flight.divergent = 0

    while True:  # the first pass has a stride of 0, and only finds the gradient at the origin
        z, p, g = work[end], work[end + 1], work[end + 2]
        for k in range(size if stride else 0):
            p[k] += stride / 2 * g[k]
            z[k] += stride * p[k]
        copy(work[_SPARE], z)
        _stretch(work[_SPARE], axes, stretches, rank)
        for k in range(size):
            u[k] = work[_ORIGIN, k] + scales[k] * work[_SPARE, k]
        flight.stride = stride
        log_density = run(density)
        for k in range(size):
            g[k] = scales[k] * values[slopes[k]]
        _stretch(g, axes, stretches, rank)
        leaps += 1

        if leaps == 0:
            energy = dot(p, p) / 2 - log_density
            for row in range(3):
                copy(work[_ENDS + 3 + row], work[_ENDS + row])
        else:
            add(p, stride / 2, g)
            gain = energy + log_density - dot(p, p) / 2
            if not -_DIVERGENCE < gain < math.inf:
                flight.divergent = 1
                break
            chances += math.exp(min(gain, 0.0))
            log_part = log_add_exp(log_part, gain)
            if leaf == 0 or generator.random() < math.exp(gain - log_part):
                copy(work[_CANDIDATE], z)

            mark, closing, bits = 0, 0, leaf  # a leaf closes one subtree for each trailing 1 in its number
            while bits & 1:
                closing, bits = closing + 1, bits >> 1
            bits = leaf >> 1
            while bits:
                mark, bits = mark + (bits & 1), bits >> 1
            if not closing:
                copy(work[_MARKS + mark], p)
                copy(work[_MARK_SUMS + mark], work[_PART_SUM])
            add(work[_PART_SUM], 1.0, p)
            turned = False
            for m in range(mark - closing + 1, mark + 1):
                turned = turned or _has_turned(work[_MARKS + m], p, work[_PART_SUM], work[_MARK_SUMS + m], 1.0)
            if turned:
                break
            leaf += 1
            if leaf < 1 << depth:
                continue

            if generator.random() < math.exp(log_part - log_weight):
                copy(work[_CHOSEN], work[_CANDIDATE])
            log_weight, depth = log_add_exp(log_weight, log_part), depth + 1
            add(work[_SUM], 1.0, work[_PART_SUM])
            if not depth < min(flight.deepest, MAX_DEPTH) or depth == MAX_DEPTH:
                break
            if _has_turned(work[_ENDS + 1], work[_ENDS + 4], work[_SUM], work[_SUM], 0.0):
                break

        end, stride = (_ENDS, -step) if generator.random() < 0.5 else (_ENDS + 3, step)
        leaf, log_part = 0, -math.inf
        for k in range(size):
            work[_PART_SUM, k] = 0.0

    _stretch(work[_CHOSEN], axes, stretches, rank)
    for k in range(size):
        u[k] = work[_ORIGIN, k] + scales[k] * work[_CHOSEN, k]
    flight.leaps, flight.acceptance = leaps, chances / leaps
    flight.divergences += flight.divergent
    flight.error = 2 * (flight.acceptance - flight.aim)
    tally.work += (leaps + 1) * (200 + size * (5 + rank / 3) + 20 * rank)
