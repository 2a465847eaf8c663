"""A BUGS model, with its data and inits, as a target."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from samplers.distributions import dirichlet
from samplers.draws import Floats
from samplers.errors import InputError
from samplers.language.data import Data
from samplers.language.parsing import parse_model
from samplers.language.syntax import Call, ModelText, Sum
from samplers.tape.flow import Flow
from samplers.tape.fusing import fuse
from samplers.tape.graph import Graph, Mask, Nodes
from samplers.tape.ranges import Ranges, drop_guards
from samplers.targets.bugs.faults import require_no_cycle, require_possible
from samplers.targets.bugs.model import UNDEFINED, Array, Model, Site, element_names
from samplers.targets.bugs.relations import Relation
from samplers.targets.bugs.roles import absorb_intervals, free, joined, pedigree, pin_zeros, sort_sites, top_level
from samplers.targets.bugs.translation import Translation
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
    graph, arrays = translation.graph, translation.arrays
    for site in translation.sites:
        pin_zeros(site)
    sites = absorb_intervals(translation.sites)
    tree = Flow(pedigree(graph, sites, limits=False), joined(site.x for site in sites))
    require_no_cycle(tree, arrays, translation.relations)
    monitors = _default_monitors(
        graph, [arrays[name] for name in translation.relations], top_level(tree, sites), translation
    )
    if simulate:
        sites = [replace(site, censored=False) for site in sites]
    observed, sampled, forward = sort_sites(graph, sites)

    position, rename = _gather(graph, arrays.values(), sampled)
    observed, sampled, forward = (
        [replace(each, law=each.law.mapped(rename.take)) for each in part] for part in (observed, sampled, forward)
    )
    for site in (site for site in (*sampled, *forward) if site.law.family is dirichlet.FAMILY):
        graph.simplexes |= {tuple(row[mask].tolist()) for row, mask in zip(site.rows, free(site), strict=True)}
    evidence = [(site, _term(site, site.law.log_density(site.x, check_whole=False))) for site in observed]
    evidence += [(site, _term(site, _censoring(site))) for site in forward if site.censored]
    terms = evidence + [(site, _term(site, site.law.log_density(site.x, check_whole=False))) for site in sampled]
    require_possible([*terms, *((site, site.law.valid) for site in forward)])
    log_density, deviance = (_total(graph, part, weight) for part, weight in ((terms, 1), (evidence, -2)))
    unknowns, flow = graph.elements(position), Flow(graph, [log_density])
    whole = joined(np.full(free(site).sum(), site.law.family.whole) for site in sampled).astype(bool)
    limits = [
        joined(np.broadcast_to(site.law.support[end][:, None], site.rows.shape)[free(site)] for site in sampled)
        for end in (0, 1)
    ]
    low, high = (
        np.where(graph.is_constant(end), graph.values[end], far)
        for end, far in zip(limits, (-np.inf, np.inf), strict=True)
    )
    ranges = Ranges(flow, unknowns, low, high, whole)
    drop_guards(graph, flow, ranges)
    fuse(graph, [log_density, deviance])
    for site in forward:
        graph.alias(site.rows[free(site)], site.law.draw().reshape(site.rows.shape)[free(site)])
    require_no_cycle(Flow(graph, joined(site.x for site in forward)), arrays, translation.relations)
    if observed and sampled and DEVIANCE not in arrays:
        arrays[DEVIANCE], monitors = Array(DEVIANCE, np.array(deviance, np.int32)), (*monitors, DEVIANCE)

    names = [name for site in sampled for name in site.array.names(site.positions.reshape(site.rows.shape)[free(site)])]
    simulation = cache(partial(_target, text, data, (), simulate=True))
    model = Model(
        arrays,
        observed,
        sampled,
        forward,
        terms,
        (limits[0], limits[1]),
        ranges,
        monitors,
        simulation,
        translation.observations,
    )
    starts = tuple(_start(each, arrays, set(names)) for each in inits)
    notes = (*data.notes, *_unused(data, inits, translation, names), *_ranges(translation.relations))
    constants = constants_in(text.statements)
    return Target(
        graph,
        tuple(names),
        position,
        whole,
        log_density,
        {},
        constants,
        model=model,
        inits=starts,
        notes=notes,
    )


def _gather(graph: Graph, arrays: Iterable[Array], sampled: Sequence[Site]) -> tuple[int, Nodes]:
    """Move the sampled unknowns into one block. Returns its head, and where each old node now is."""
    scattered = joined(site.rows[free(site)] for site in sampled)
    position = graph.block(np.zeros(len(scattered)))
    rename = np.arange(graph.size, dtype=np.int32)
    rename[scattered] = graph.elements(position)
    graph.rename(rename)
    for array in arrays:
        array.nodes[...] = np.where(array.nodes == UNDEFINED, UNDEFINED, rename[array.nodes])
    return position, rename


def _term(site: Site, nodes: Nodes) -> Nodes:
    return np.broadcast_to(nodes, len(site))


def _censoring(site: Site) -> Nodes:
    law = site.law
    return law.graph.add([law.valid, law.log_mass(law.limits), law.log_mass(law.truncation)], [1, 1, -1])


def _total(graph: Graph, terms: Iterable[tuple[Site, Nodes]], weight: float) -> int:
    nodes = joined(term for _, term in terms)
    return int(graph.totals([len(nodes)], nodes, weight)[0])


def _default_monitors(graph: Graph, defined: Sequence[Array], top: Mask, translation: Translation) -> tuple[str, ...]:
    """Every single number that varies, and the short arrays of top-level parameters or of simulated data."""
    varying = {
        array.name: (nodes := array.nodes[array.nodes != UNDEFINED])[~graph.is_constant(nodes)] for array in defined
    }
    simulated = {name.partition("[")[0] for name in translation.observations}
    short = [name for name, nodes in varying.items() if 0 < len(nodes) <= _FEW]
    chosen = [
        name
        for name in short
        if translation.arrays[name].nodes.size == 1 or top[varying[name]].all() or name in simulated
    ]
    chosen = chosen or short[:5] or [name for name, nodes in varying.items() if len(nodes)][:1]
    if not chosen:
        raise InputError(
            "Nothing in this model is unknown: the data give every node. Take the parameters out of the data."
        )
    return tuple(chosen)


def _start(inits: Data, arrays: Mapping[str, Array], unknowns: set[str]) -> dict[str, float]:
    start: dict[str, float] = {}
    for name in (name for name in inits.arrays if name in arrays):
        values, shape = inits.arrays[name], arrays[name].nodes.shape
        given: Floats = (
            values.reshape(shape) if values.squeeze().shape == arrays[name].nodes.squeeze().shape else values
        )
        if given.ndim != len(shape):
            sizes = [" x ".join(map(str, each or (1,))) for each in (given.shape, shape)]
            raise InputError(f"The inits give {name} the size {sizes[0]}, but it is {sizes[1]}.", inits.places[name])
        known = np.flatnonzero(~np.isnan(given))
        named = zip(element_names(name, given.shape, known), given.ravel()[known].tolist(), strict=True)
        start |= {element: value for element, value in named if element in unknowns}
    return start


def _unused(data: Data, inits: Sequence[Data], translation: Translation, unknowns: Sequence[str]) -> Iterator[str]:
    if unused := [name for name in data.arrays if name not in translation.arrays]:
        yield f"The model does not use these data: {', '.join(unused)}."
    sampled = {name.partition("[")[0] for name in unknowns}
    if unused := sorted({name for each in inits for name in each.arrays} - sampled):
        yield f"These inits are not needed, because nothing of that name has to be sampled: {', '.join(unused)}."


def _ranges(relations: Mapping[str, Sequence[Relation]]) -> Iterator[str]:
    every = [each for group in relations.values() for each in group]
    parts = (part for each in every for part in (each.left, *each.right, *(loop.over for loop in each.loops)))
    ranges = (node for part in parts for node in part.walk() if isinstance(node, Call) and node.name == ":")
    ends = (node.arguments[1] for node in ranges)
    if lines := sorted({end.place.line for end in ends if isinstance(end, Sum) and not end.bracketed}):
        where = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
        yield f"On {where}, a range such as 1:k-1 is read as BUGS reads it, 1:(k-1). JAGS would read (1:k)-1."
