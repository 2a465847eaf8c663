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

# The rows of the work space: the first u; the draws from the tree and from the subtree that is being added to it; the
# sums of their momenta; a position, a momentum and a gradient for each end; and the checkpoints' momenta and sums.
_ORIGIN, _SCRATCH, _CHOSEN, _CANDIDATE, _SUM, _SUBTREE_SUM, _ENDS = range(7)
_CHECKPOINTS = _ENDS + 6
_CHECKPOINT_SUMS = _CHECKPOINTS + MAX_DEPTH
WORK_ROWS = _CHECKPOINT_SUMS + MAX_DEPTH


class Trajectory(Record):
    """The settings of a transition, and the numbers of the last one."""

    step: float
    aim: float  # the mean acceptance that tuning seeks
    deepest: float  # the most doublings
    rank: float  # how many rows of `axes` are in use
    leapfrogs: float
    signed_step: float  # of the leapfrog that is being made; negative when it is backwards in time
    acceptance: float
    divergent: float
    divergences: float  # since the chain began
    error: float  # positive if the step should grow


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


@wide_helper
def _place(u: Vector, z: Vector, scales: Vector, axes: Matrix, stretches: Vector, rank: int, work: Matrix) -> None:
    """Set u from the whitened position z."""
    copy(work[_SCRATCH], z)
    _stretch(work[_SCRATCH], axes, stretches, rank)
    for k in range(len(u)):
        u[k] = work[_ORIGIN, k] + scales[k] * work[_SCRATCH, k]


@wide_helper
def _subtree_has_turned(leaf: int, p: Vector, work: Matrix) -> bool:
    """Add the momentum at this leaf to its subtree, and test each balanced tree that the leaf completes.

    There is one for each trailing 1 in the leaf's number. An even leaf begins some, so it leaves a checkpoint.
    """
    completed, bits = 0, leaf
    while bits & 1:
        completed, bits = completed + 1, bits >> 1
    latest, bits = 0, leaf >> 1
    while bits:
        latest, bits = latest + (bits & 1), bits >> 1
    if not completed:
        copy(work[_CHECKPOINTS + latest], p)
        copy(work[_CHECKPOINT_SUMS + latest], work[_SUBTREE_SUM])
    add(work[_SUBTREE_SUM], 1.0, p)
    turned = False
    for k in range(latest - completed + 1, latest + 1):
        turned = turned or _has_turned(work[_CHECKPOINTS + k], p, work[_SUBTREE_SUM], work[_CHECKPOINT_SUMS + k], 1.0)
    return turned


@costing(0, wide=True)
def no_u_turn(
    u: Vector,
    log_density: Tape,
    gradient: Ints,
    scales: Vector,
    axes: Matrix,
    stretches: Vector,
    work: Matrix,
    trajectory: Trajectory,
    values: Values,
    tally: Tally,
    generator: Generator,
) -> None:
    """Move `u`. Running `log_density` also fills the slots `gradient`."""
    size, rank = len(u), min(max(int(trajectory.rank), 0), len(axes))
    step = trajectory.step * (0.85 + 0.3 * generator.random())  # a fixed step can resonate with the target
    copy(work[_ORIGIN], u)
    for k in range(size):
        work[_CHOSEN, k] = work[_ENDS, k] = 0.0
        work[_SUM, k] = work[_ENDS + 1, k] = generator.standard_normal()
    log_tree = log_subtree = energy = acceptances = 0.0  # a point's weight is exp(first energy - its energy)
    leapfrogs, leaf, depth, end, signed_step = -1, 0, 0, _ENDS, 0.0
    trajectory.divergent = 0

    while True:
        # One leapfrog from an end of the tree. The first has a step of 0, and only finds the gradient at the origin.
        z, p, g = work[end], work[end + 1], work[end + 2]
        for k in range(size if signed_step else 0):
            p[k] += signed_step / 2 * g[k]
            z[k] += signed_step * p[k]
        _place(u, z, scales, axes, stretches, rank, work)
        trajectory.signed_step = signed_step
        height = run(log_density)
        for k in range(size):
            g[k] = scales[k] * values[gradient[k]]
        _stretch(g, axes, stretches, rank)
        leapfrogs += 1

        if leapfrogs == 0:
            energy = dot(p, p) / 2 - height
            for row in range(3):
                copy(work[_ENDS + 3 + row], work[_ENDS + row])
        else:
            add(p, signed_step / 2, g)

            # The new leaf joins the subtree, and becomes its candidate in proportion to its weight.
            log_leaf = energy + height - dot(p, p) / 2
            if not -_DIVERGENCE < log_leaf < math.inf:
                trajectory.divergent = 1
                break
            acceptances += math.exp(min(log_leaf, 0.0))
            log_subtree = log_add_exp(log_subtree, log_leaf)
            if leaf == 0 or generator.random() < math.exp(log_leaf - log_subtree):
                copy(work[_CANDIDATE], z)
            if _subtree_has_turned(leaf, p, work):
                break
            leaf += 1
            if leaf < 1 << depth:
                continue

            # The subtree is complete, and doubles the tree. Its candidate is favoured, which lengthens the moves.
            if generator.random() < math.exp(log_subtree - log_tree):
                copy(work[_CHOSEN], work[_CANDIDATE])
            log_tree, depth = log_add_exp(log_tree, log_subtree), depth + 1
            add(work[_SUM], 1.0, work[_SUBTREE_SUM])
            if not depth < min(trajectory.deepest, MAX_DEPTH) or depth == MAX_DEPTH:
                break
            if _has_turned(work[_ENDS + 1], work[_ENDS + 4], work[_SUM], work[_SUM], 0.0):
                break

        # Begin the next subtree, backwards or forwards in time.
        end, signed_step = (_ENDS, -step) if generator.random() < 0.5 else (_ENDS + 3, step)
        leaf, log_subtree = 0, -math.inf
        for k in range(size):
            work[_SUBTREE_SUM, k] = 0.0

    _place(u, work[_CHOSEN], scales, axes, stretches, rank, work)
    trajectory.leapfrogs, trajectory.acceptance = leapfrogs, acceptances / leapfrogs
    trajectory.divergences += trajectory.divergent
    trajectory.error = 2 * (trajectory.acceptance - trajectory.aim)
    tally.work += (leapfrogs + 1) * (200 + size * (5 + rank / 3) + 20 * rank)
