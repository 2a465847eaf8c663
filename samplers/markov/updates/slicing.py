"""Slice updates: of one unknown, of a pair that must keep their sum or stay equal, and of a scale with its effects."""

from collections.abc import Iterator

import numpy as np

from samplers.distributions import multinomial
from samplers.markov.coordinates import Coordinates, effects
from samplers.markov.slicer import Slices, paired_step, slice_step
from samplers.markov.updates.update import Joint, Update
from samplers.tape.blankets import Blankets
from samplers.tape.flow import Flow, ancestors, code_for
from samplers.tape.fusing import fuse
from samplers.tape.nodes import Nodes, joined
from samplers.targets.bugs.model import Site

_MOST_SCALES = 20


def slices_for(joint: Joint, x: Nodes) -> Iterator[Update]:
    yield from _single_slices(joint, np.intersect1d(x, joint.singles))
    for site in joint.model.constrained:
        for part in site.split(np.isin(site.rows, x).any(axis=1))[0]:
            yield from _paired_slices(joint, part)
            yield from _slices_with_total(joint, part)


def _single_slices(joint: Joint, x: Nodes) -> Iterator[Update]:
    if len(x):
        slices, (tapes, needs, covered) = Slices(joint.graph, len(x)), joint.tapes(x)
        code = slice_step(x, tapes, joint.target.whole[x - joint.target.unknowns[0]], slices.cuts)
        yield Update("slice", "its conditional has no standard form", x, [code], needs, covered, scales=slices.scales)


def _paired_slices(joint: Joint, site: Site) -> Iterator[Update]:
    symmetric = site.law.family.constraint == "symmetric"
    if symmetric:
        i, j = np.triu_indices(site.law.shape[0])
        pairs = np.stack([site.x[:, i, j], site.x[:, j, i]], axis=-1).reshape(-1, 2)
        pairs = pairs[~joint.graph.is_constant(pairs).any(axis=1)]
    else:
        pairs = np.vstack([_partners(row[moving]) for row, moving in zip(site.rows, site.free, strict=True)])
    if len(pairs):
        slices, (tapes, needs, covered) = Slices(joint.graph, len(pairs)), joint.tapes(pairs)
        code = paired_step(
            pairs[:, 0], tapes, int(site.law.family.whole), slices.cuts, pairs[:, 1], 1 if symmetric else -1
        )
        why = f"its conditional has no standard form, and it must {'stay symmetric' if symmetric else 'keep its sum'}"
        yield Update("slice, in pairs", why, np.unique(pairs), [code], needs, covered, scales=slices.scales)


def _slices_with_total(joint: Joint, site: Site) -> Iterator[Update]:
    """A multinomial's unknown total can only change together with one of its counts."""
    if site.law.family is not multinomial.FAMILY:
        return
    totals = np.broadcast_to(site.law.typed["n"][:, None], site.rows.shape)
    pairs = np.stack([site.rows, totals], axis=-1)[site.free & np.isin(totals, joint.singles)]
    if len(pairs):
        slices, (tapes, needs, covered) = Slices(joint.graph, len(pairs)), joint.tapes(pairs)
        code = paired_step(pairs[:, 0], tapes, 1, slices.cuts, pairs[:, 1], 1)
        why = "a count and the total that it is part of must move together"
        yield Update("slice, in pairs", why, np.unique(pairs), [code], needs, covered, scales=slices.scales)


def _partners(x: Nodes) -> Nodes:
    """Every pair if they are few. Else two shuffled rings, through which a change spreads quickly."""
    if len(x) <= 5:
        return x[np.array(np.triu_indices(len(x), 1)).T]
    rings = [np.random.default_rng(seed).permutation(x) for seed in range(2)]
    return np.vstack([np.column_stack([ring, np.roll(ring, 1)]) for ring in rings])


def rescalings(joint: Joint, settled: Nodes) -> Iterator[Update]:
    """Move each parameter of some normal effects while the standardised effects stay (Yu and Meng 2011).

    A small variance holds its effects together, and they hold it small; this breaks the hold. Means that are among
    the `settled` unknowns are drawn with their effects already.
    """
    graph, target = joint.graph, joint.target
    if not (sites := effects(target)):
        return
    members = joined(site.x for site in sites)
    parents = ancestors(graph, joined(nodes for site in sites for nodes in site.law.on(graph).parameters.values()))
    movable = np.intersect1d(joint.singles, target.unknowns[~target.whole])
    seeds = np.setdiff1d(np.intersect1d(parents, movable), joined([members, settled]))
    if not 0 < len(seeds) <= _MOST_SCALES:
        return
    coordinates, slices = (
        Coordinates(graph, target, joined([seeds, members]), sites, share=None),
        Slices(graph, len(seeds)),
    )
    with coordinates.view() as root:
        if (Flow(graph, coordinates.x).levels < 0).any():  # ordered means that limit each other have no coordinates
            return
        fuse(graph, [root])
        u = coordinates.u[: len(seeds)]
        steps = slice_step(u, Blankets(graph, root).tapes(u), 0, slices.cuts)
        code = [*coordinates.enter, code_for(graph, [root]), steps, code_for(graph, coordinates.x)]
    why = "a variance and its effects hold each other in place, so they also move together"
    yield Update("rescaling", why, coordinates.x, code, scales=slices.scales)
