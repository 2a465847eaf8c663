"""Slice updates: of one unknown, or of a pair that must keep their sum or stay equal."""

from collections.abc import Iterator

import numpy as np

from samplers.distributions import multinomial
from samplers.markov.slicer import Slices, paired_step, slice_step
from samplers.markov.updates.update import Joint, Update
from samplers.tape.nodes import Nodes
from samplers.targets.bugs.model import Site

_NOT_STANDARD = "its conditional has no standard form"


def slices_for(joint: Joint, x: Nodes) -> Iterator[Update]:
    yield from _single_slices(joint, np.intersect1d(x, joint.model.singles))
    for site in joint.model.constrained:
        slices = _symmetric_slices if site.law.family.constraint == "symmetric" else _slices_keeping_sum
        for part in site.where(np.isin(site.rows, x).any(axis=1)):
            yield from slices(joint, part)


def _single_slices(joint: Joint, x: Nodes) -> Iterator[Update]:
    if len(x):
        slices, (tapes, needs, covered) = Slices(joint.graph, len(x)), joint.tapes(x)
        code = slice_step(x, tapes, joint.target.whole[joint.target.positions_of(x)], slices.records)
        yield Update("slice", _NOT_STANDARD, x, [code], needs, covered, widths=slices.widths)


def _paired_slices(joint: Joint, pairs: Nodes, whole: bool, sign: int, why: str) -> Iterator[Update]:
    """The second of each pair moves by `sign` times as much as the first."""
    if len(pairs):
        slices, (tapes, needs, covered) = Slices(joint.graph, len(pairs)), joint.tapes(pairs)
        code = paired_step(pairs[:, 0], tapes, int(whole), slices.records, pairs[:, 1], sign)
        yield Update("slice, in pairs", why, np.unique(pairs), [code], needs, covered, widths=slices.widths)


def _symmetric_slices(joint: Joint, site: Site) -> Iterator[Update]:
    i, j = np.triu_indices(site.law.shape[0])
    pairs = np.stack([site.x[:, i, j], site.x[:, j, i]], axis=-1).reshape(-1, 2)
    pairs = pairs[~joint.graph.is_constant(pairs).any(axis=1)]
    yield from _paired_slices(joint, pairs, False, 1, f"{_NOT_STANDARD}, and it must stay symmetric")


def _slices_keeping_sum(joint: Joint, site: Site) -> Iterator[Update]:
    pairs = np.vstack([_partners(row[free]) for row, free in zip(site.rows, site.free, strict=True)])
    yield from _paired_slices(joint, pairs, site.law.family.whole, -1, f"{_NOT_STANDARD}, and it must keep its sum")
    if site.law.family is multinomial.FAMILY:  # an unknown total can only change together with one of its counts
        totals = np.broadcast_to(site.law.typed["n"][:, None], site.rows.shape)
        pairs = np.stack([site.rows, totals], axis=-1)[site.free & np.isin(totals, joint.model.singles)]
        yield from _paired_slices(joint, pairs, True, 1, "a count and the total that it is part of must move together")


def _partners(x: Nodes) -> Nodes:
    """Every pair if they are few. Else two shuffled rings, through which a change spreads quickly."""
    if len(x) <= 5:
        return x[np.array(np.triu_indices(len(x), 1)).T]
    rings = [np.random.default_rng(seed).permutation(x) for seed in range(2)]
    return np.vstack([np.column_stack([ring, np.roll(ring, 1)]) for ring in rings])
