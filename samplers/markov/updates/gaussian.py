"""Joint draws of all the unknowns in which the log density is quadratic: coefficients, effects and their means."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from samplers.markov.updates import cholesky
from samplers.markov.updates.quadratic import TooDense, is_quadratic, quadratic_in
from samplers.markov.updates.update import Joint, Update
from samplers.tape.nodes import Nodes, joined


@dataclass(frozen=True, eq=False, kw_only=True)
class GaussianUpdate(Update):
    factorisation: cholesky.Factorisation


def gaussian_updates(joint: Joint) -> Iterator[GaussianUpdate]:
    """Arrays join a block in turn, as long as the density stays quadratic in all of it."""
    arrays: dict[str, list[Nodes]] = defaultdict(list)
    for site in joint.model.sampled:
        unbounded = site.law.family.support == ("-huge", "huge") and not site.law.limits
        if unbounded and not site.law.family.constraint and not site.law.family.whole:
            arrays[site.array.name].append(site.unknowns)
    blocks: list[list[Nodes]] = []
    for unknowns in map(joined, arrays.values()):
        if len(unknowns := unknowns[is_quadratic(joint, unknowns)]):
            fitting = (block for block in blocks if is_quadratic(joint, joined([*block, unknowns])).all())
            if (block := next(fitting, None)) is None:
                blocks.append(block := [])
            block.append(unknowns)
    for block in blocks:
        if together := _update(joint, joined(block)):
            yield together
        elif len(block) > 1:  # too dense, but its arrays may not be
            yield from filter(None, [_update(joint, part) for part in block])


def _update(joint: Joint, x: Nodes) -> GaussianUpdate | None:
    try:
        form = quadratic_in(joint, x)
    except TooDense:
        return None
    budget = 20 * form.products + 1_000_000
    solver = cholesky.factorisation(joint.graph, x, form.gradient, form.rows, form.columns, form.entries, budget)
    if solver is None:
        return None
    name = "conjugate normal" + " block" * (len(x) > 1)
    why = "its conditional is normal" + f", jointly for the {len(x):,} unknowns of the block" * (len(x) > 1)
    needs = joined([form.gradient, form.entries])
    return GaussianUpdate(name, why, x, [solver.factorise, solver.draw], needs, sums=form.sums, factorisation=solver)
