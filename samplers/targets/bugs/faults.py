"""Messages for models that cannot hold: the line, the node, the values, the rule broken and a likely fix."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from samplers.draws import Floats
from samplers.errors import InputError
from samplers.tape.flow import Flow
from samplers.tape.graph import Nodes
from samplers.targets.bugs.model import Array, Site, name_of
from samplers.targets.bugs.relations import Relation
from samplers.targets.laws import show


def require_no_cycle(flow: Flow, arrays: Mapping[str, Array], relations: Mapping[str, Sequence[Relation]]) -> None:
    if not len(blocked := flow.nodes[flow.levels[flow.nodes] < 0]):
        return
    path: dict[int, int] = {}
    node = int(blocked[0])
    while node not in path:
        path[node] = len(path)
        inputs = flow.graph.inputs[flow.graph.edges(np.array([node]))]
        node = int(inputs[flow.levels[inputs] < 0][0])
    defined = [arrays[name] for name in relations if name in arrays]
    names = list(dict.fromkeys(filter(None, (name_of(each, defined) for each in list(path)[path[node] :][:100]))))
    place = relations[names[0].partition("[")[0]][0].left.place if names else None
    cycle = " depends on ".join([*names[:8], *["..."] * (len(names) > 8), *names[:1]])
    raise InputError(f"These form a cycle: {cycle}. Nothing may depend on itself; check the indices.", place)


def require_possible(terms: Iterable[tuple[Site, Nodes]]) -> None:
    """Refuse what is wrong whatever the unknowns are."""
    for site, term in terms:
        graph, law = site.law.graph, site.law
        for check in (law.valid, law.inside(site.x, check_whole=False), term):
            for member in np.flatnonzero(graph.is_constant(check) & ~np.isfinite(graph.values[check]))[:1]:
                raise fault(site, int(member), None)
        for name in law.typed:  # one argument may be wrong while another is still unknown
            check = law.keeps_rule(name)
            for member in np.flatnonzero(graph.is_constant(check) & (graph.values[check] != 0))[:1]:
                raise fault(site, int(member), None)


def fault(site: Site, member: int, values: Floats | None) -> InputError:
    """Why a member has no density: with a chain's `values`, or else with any."""
    graph, name = site.law.graph, site.name(member)
    law = site.law.take([member]) if values is None else site.law.frozen_at(values, member)
    if rule := law.broken_rule():
        advice = "Check the data that it is worked out from, for a zero or a wrong sign."
        return InputError(f"For {name}, {rule}. {advice if values is None else _PRIOR}", site.place)
    x = (graph.values if values is None else values)[site.x[member]]
    observed = graph.is_constant(site.x[member]).all()
    said = f"{name} is {show(x)}" if observed or values is not None else name
    low, high = (np.where(law.graph.is_constant(end[0]), law.graph.values[end[0]], np.nan) for end in law.support)
    if np.any(x < low):
        limit = "above 0" if 0 < low < 1e-300 else f"at least {show(low)}"
        cause = f"{said}, but under {law.describe()} it must be {limit}."
    elif np.any(x > high):
        cause = f"{said}, but under {law.describe()} it must be at most {show(high)}."
    else:
        cause = f"{said}, which is impossible under {law.describe()}."
    order = f" The arguments of {law.name} are ({', '.join(law.typed)})." * (len(law.typed) > 1)
    return InputError(f"{cause} Check the {'data' if observed else 'inits'} and the arguments.{order}", site.place)


_PRIOR = "Give it a prior or a link that keeps it so, or give inits."
