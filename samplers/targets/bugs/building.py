"""A BUGS model, with its data and inits, as a target."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from samplers.distributions import observed_sum
from samplers.errors import InputError
from samplers.language.data import Data
from samplers.language.parsing import parse_model
from samplers.language.syntax import ModelText
from samplers.tape.flow import Flow
from samplers.tape.fusing import fuse
from samplers.tape.graph import Graph
from samplers.tape.nodes import Mask, Nodes, joined
from samplers.tape.ranges import Ranges, drop_guards
from samplers.targets.bugs.faults import require_indices_fit, require_no_cycle, require_no_stray_data, require_possible
from samplers.targets.bugs.model import UNDEFINED, Array, Model, Site, element_names, sized
from samplers.targets.bugs.notes import notes_on
from samplers.targets.bugs.roles import Roles, absorb_intervals, pin_zeros, sort_sites, top_level, with_parents
from samplers.targets.bugs.sums import solve_sums
from samplers.targets.bugs.translation import Translation
from samplers.targets.expressions import located
from samplers.targets.target import Target, constants_in

DEVIANCE = "deviance"
_FEW = 50  # the most elements of an array that is monitored by default


def model_target(model: str, data: Data, inits: Sequence[Data] = ()) -> Target:
    text = parse_model(model, "model")
    if not text.statements:
        raise InputError("The model is empty. It needs at least one ~ statement, such as mu ~ dnorm(0, 1).")
    return _target(text, data, inits, simulate=False)


def _target(text: ModelText, data: Data, inits: Sequence[Data], simulate: bool) -> Target:
    translation = Translation(text, data.arrays, simulate)
    graph, arrays, non_finite = translation.graph, translation.arrays, translation.remarks.non_finite
    sites, monitors = _checked_sites(translation)
    if simulate:
        sites = [replace(site, censored=False) for site in sites]
    position, (observed, sampled, forward) = _gathered(graph, arrays.values(), sort_sites(graph, sites))
    require_no_stray_data(forward, data.arrays, arrays)
    for site in (*sampled, *forward):
        if site.law.family.fixed_sum == 1:
            graph.simplexes |= {tuple(row[free].tolist()) for row, free in zip(site.rows, site.free, strict=True)}

    evidence = [*map(_density, observed), *(_censoring(site) for site in forward if site.censored)]
    terms = [*evidence, *map(_density, sampled)]
    require_possible([*terms, *((site, site.law.valid) for site in forward)], non_finite)
    log_density, deviance = _total(graph, terms, 1), _total(graph, evidence, -2)
    whole = joined(np.full(site.free.sum(), site.law.family.whole) for site in sampled).astype(bool)
    limits = _limits(sampled, 0), _limits(sampled, 1)
    ranges = _drop_idle_guards(Flow(graph, [log_density]), graph.elements(position), limits, whole)
    fuse(graph, [log_density, deviance])
    _draw_forwards(translation, forward)
    if observed and sampled and DEVIANCE not in arrays:
        arrays[DEVIANCE], monitors = Array(DEVIANCE, np.array(deviance, np.int32)), (*monitors, DEVIANCE)

    model = Model(
        arrays=arrays,
        observed=observed,
        sampled=sampled,
        forward=forward,
        terms=terms,
        limits=limits,
        ranges=ranges,
        monitors=monitors,
        simulation=cache(partial(_target, text, data, (), simulate=True)),
        observations=translation.observations,
        non_finite=non_finite,
    )
    names = tuple(name for site in sampled for name in site.unknown_names())
    starts = tuple(_start(each, arrays, set(names)) for each in inits)
    notes, constants = notes_on(model, translation, data, inits), constants_in(text.statements)
    return Target(graph, names, position, whole, log_density, {}, constants, model=model, inits=starts, notes=notes)


def _draw_forwards(translation: Translation, forward: Sequence[Site]) -> None:
    """Each of these unknowns becomes a draw from its distribution."""
    graph = translation.graph
    for site in forward:
        graph.alias(site.unknowns, site.law.draw().reshape(site.rows.shape)[site.free])
    require_no_cycle(Flow(graph, joined(site.x for site in forward)), translation.arrays, translation.relations)


def _checked_sites(translation: Translation) -> tuple[list[Site], tuple[str, ...]]:
    """The sites, once they are known to form no cycle, and the arrays to monitor by default."""
    graph = translation.graph
    for site in translation.sites:
        pin_zeros(site)
    sites = absorb_intervals(translation.sites)
    require_indices_fit(graph, translation.remarks.indices, sites)
    flow = _acyclic_flow(translation, sites)
    monitors = _default_monitors(translation, top_level(flow, sites))
    if sums := [site for site in sites if site.law.family is observed_sum.FAMILY]:
        sites = solve_sums(sums, [site for site in sites if site not in sums], flow.levels)
        _acyclic_flow(translation, sites)
    return sites, monitors


def _acyclic_flow(translation: Translation, sites: Sequence[Site]) -> Flow:
    flow = Flow(with_parents(translation.graph, sites, limits=False), joined(site.x for site in sites))
    require_no_cycle(flow, translation.arrays, translation.relations)
    return flow


def _gathered(graph: Graph, arrays: Iterable[Array], roles: Roles) -> tuple[int, Roles]:
    """Move the sampled unknowns into one block. Returns its head, and the sites with their arguments renamed."""
    scattered = joined(site.unknowns for site in roles.sampled)
    position = graph.block(np.zeros(len(scattered)))
    rename = np.arange(graph.size, dtype=np.int32)
    rename[scattered] = graph.elements(position)
    graph.rename(rename)
    for array in arrays:
        array.nodes[...] = np.where(array.nodes == UNDEFINED, UNDEFINED, rename[array.nodes])
    return position, Roles(*([replace(site, law=site.law.mapped(rename.take)) for site in sites] for sites in roles))


def _density(site: Site) -> tuple[Site, Nodes]:
    with located(site.place):
        return site, np.broadcast_to(site.law.log_density(site.x, check_whole=False), len(site))


def _censoring(site: Site) -> tuple[Site, Nodes]:
    law = site.law
    nodes = law.graph.add([law.valid, law.log_mass(law.limits), law.log_mass(law.truncation)], [1, 1, -1])
    return site, np.broadcast_to(nodes, len(site))


def _limits(sampled: Iterable[Site], end: int) -> Nodes:
    """One end of each unknown's support."""
    return joined(np.broadcast_to(site.law.support[end][:, None], site.rows.shape)[site.free] for site in sampled)


def _drop_idle_guards(flow: Flow, unknowns: Nodes, limits: tuple[Nodes, Nodes], whole: Mask) -> Ranges:
    graph = flow.graph
    low = graph.constant_or(limits[0], -np.inf)
    high = graph.constant_or(limits[1], np.inf)
    ranges = Ranges(flow, unknowns, low, high, whole)
    drop_guards(graph, flow, ranges)
    return ranges


def _total(graph: Graph, terms: Iterable[tuple[Site, Nodes]], weight: float) -> int:
    nodes = joined(term for _, term in terms)
    return graph.grand_total(nodes, weight)


def _default_monitors(translation: Translation, top: Mask) -> tuple[str, ...]:
    """Every single number that varies, and the short arrays of top-level parameters or of simulated data."""
    arrays = {name: translation.arrays[name].nodes for name in translation.relations}
    varying = {name: x[(x != UNDEFINED) & ~translation.graph.is_constant(x)] for name, x in arrays.items()}
    simulated = {name.partition("[")[0] for name in translation.observations}
    short = [name for name, nodes in varying.items() if 0 < len(nodes) <= _FEW]
    chosen = [name for name in short if arrays[name].size == 1 or top[varying[name]].all() or name in simulated]
    chosen = chosen or short[:5] or [name for name, nodes in varying.items() if len(nodes)][:1]
    if not chosen:
        cause = "Nothing in this model is unknown: the data give every node."
        raise InputError(f"{cause} If they hold parameters, move those to the inits.")
    return tuple(chosen)


def _start(inits: Data, arrays: Mapping[str, Array], unknowns: set[str]) -> dict[str, float]:
    start: dict[str, float] = {}
    for name in (name for name in inits.arrays if name in arrays):
        given, nodes = inits.arrays[name], arrays[name].nodes
        if given.squeeze().shape == nodes.squeeze().shape:
            given = given.reshape(nodes.shape)
        if given.ndim != nodes.ndim:
            cause = f"In the inits {name} is {sized(given.shape)}, but in the model it is {sized(nodes.shape)}."
            raise InputError(f"{cause} Give a value or NA for each element, or leave it out.", inits.places[name])
        known = np.flatnonzero(~np.isnan(given))
        named = zip(element_names(name, given.shape, known), given.ravel()[known].tolist(), strict=True)
        start |= {element: value for element, value in named if element in unknowns}
    return start
