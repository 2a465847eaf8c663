"""Messages for models that cannot hold: the line, the node, the values, the rule broken and a likely fix."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from samplers.distributions import categorical, multinomial
from samplers.draws import Floats
from samplers.errors import InputError, Place
from samplers.tape.flow import Flow, ancestors
from samplers.tape.graph import Graph
from samplers.tape.nodes import Nodes, joined
from samplers.targets.bugs.model import Array, Model, Site, name_of
from samplers.targets.bugs.relations import Relation
from samplers.targets.bugs.remarks import SampledIndex
from samplers.targets.laws import Law, show

_MOST_NAMED = 6


def cycle_error(names: Sequence[str], place: Place | None) -> InputError:
    cycle = " depends on ".join([*names[:8], *["..."] * (len(names) > 8), *names[:1]])
    advice = "check the indices" if len(names) > 1 else "a name gets its value once, so use sum(), or a new name"
    return InputError(f"These form a cycle: {cycle}. Nothing may depend on itself; {advice}.", place)


def require_no_cycle(flow: Flow, arrays: Mapping[str, Array], relations: Mapping[str, Sequence[Relation]]) -> None:
    if not len(blocked := flow.nodes[flow.levels[flow.nodes] < 0]):
        return
    path: dict[int, int] = {}
    node = int(blocked[0])
    while node not in path:
        path[node] = len(path)
        inputs = flow.graph.inputs_of(node)
        node = int(inputs[flow.levels[inputs] < 0][0])
    defined, cycle = [arrays[name] for name in relations if name in arrays], list(path)[path[node] :]
    names = list(dict.fromkeys(filter(None, (name_of(each, defined) for each in cycle[:100]))))
    raise cycle_error(names, relations[names[0].partition("[")[0]][0].left.place if names else None)


def require_indices_fit(graph: Graph, indices: Sequence[SampledIndex], sites: Sequence[Site]) -> None:
    """An index that is out of range has no density, so an unknown that can be would silently lose those values."""
    used = np.zeros(graph.size, bool)
    used[joined(index.nodes for index in indices)] = True
    for site in (site for site in sites if not site.law.shape and used[site.x].any()):
        low, high = _reach(site)
        for index in indices:
            wrong = (low < 1) | (high > index.size) | (not site.law.family.whole)
            for member in np.flatnonzero(wrong & np.isin(site.x, index.nodes))[:1]:
                raise _bad_index(site, member, index, low[member], high[member])


def _reach(site: Site) -> tuple[Floats, Floats]:
    """The least and the greatest value of each member, where those are fixed and finite, and else NaN."""
    graph, law = site.law.graph, site.law
    low, high = (graph.constant_or(end, np.nan) for end in law.support)
    if law.family is categorical.FAMILY:
        weights = law.parameters["p"].reshape(len(law.parameters["p"]), -1)
        possible = ~graph.is_constant(weights) | (graph.values[weights] > 0)
        high = possible.shape[1] - possible[:, ::-1].argmax(axis=1)
    return np.broadcast_to(low, len(site)), np.broadcast_to(np.where(high < 1e300, high, np.nan), len(site))


def _bad_index(site: Site, member: int, index: SampledIndex, low: float, high: float) -> InputError:
    name, law = site.name(member), site.law.name
    if not site.law.family.whole:
        cause = f"it is not a whole number. Use dcat, or round({name})"
    elif low < 1:
        cause = f"it can be {show(low)}. Indices count from 1: write {name} + 1"
    else:
        cause = f"it can be {show(high)}, and that index ends at {index.size}. Check the sizes"
    return InputError(f"{name} is an index of {index.variable.name}, but under {law} {cause}.", index.variable.place)


def require_possible(terms: Iterable[tuple[Site, Nodes]], non_finite: Mapping[int, str]) -> None:
    """Refuse what is wrong whatever the unknowns are. One argument may be wrong while another is still unknown."""
    for site, term in terms:
        graph, law = site.law.graph, site.law
        checks = [law.valid, law.inside(site.x, check_whole=False), term, *map(law.keeps_rule, law.typed)]
        if law.limits:
            checks.append(law.formula("log(L <= H)", L=law.limits[0], H=law.limits[1]))
        for check in checks:
            for member in np.flatnonzero(graph.is_constant(check) & ~np.isfinite(graph.values[check]))[:1]:
                law = law.take([member])
                cause, advice = _diagnosis(site, member, law, graph.values if not site.free[member].any() else None)
                advice = _lost_number(law, law, non_finite) or advice or "Check the data and what is typed here."
                raise InputError(f"{cause} {advice}{_order(law)}", site.place)


def start_fault(model: Model, values: Floats, given: Nodes) -> InputError:
    """Why a chain's `values` have no density. The inits fixed the `given` nodes."""
    failing = [(site, bad) for site, term in model.terms if len(bad := np.flatnonzero(~np.isfinite(values[term])))]
    site, members = min(failing, key=lambda pair: not np.isin(pair[0].x[pair[1]], given).any())
    member = int(members[0])
    law, frozen = site.law.take([member]), site.law.frozen_at(values, member)
    cause, advice = _diagnosis(site, member, frozen, values)
    sources = _sources(law, model)
    if np.isin(site.x[member], given).any() or np.isin(sources, given).any():
        opening, sources = "These inits give no valid start.", sources[np.isin(sources, given)]
        advice = "Change those inits, or leave them out: starts can be found without."
    else:
        opening = "No valid start could be found."
        advice = (
            _lost_number(law, frozen, model.non_finite) or advice or "Check the data and the priors, or give inits."
        )
        advice += _order(law)
    owners = [each.array for each in model.sampled]
    named = [f"{name_of(node, owners)} = {show(values[node])}" for node in sources[:_MOST_NAMED]]
    here = f" Here {', '.join(named + ['...'] * (len(sources) > _MOST_NAMED))}." * bool(named)
    return InputError(f"{opening} {cause}{here} {advice}", site.place)


def _diagnosis(site: Site, member: int, law: Law, values: Floats | None) -> tuple[str, str]:
    """The rule that a member breaks under its `law`, and advice if there is any that is particular to it."""
    name = site.name(member)
    if rule := law.broken_rule():
        return f"For {name}, {rule}.", ""
    if values is None:
        return f"{name} can have no value under {law.describe()}.", ""
    x, ends = values[site.x[member]], [end[0] for end in law.support]
    low, high = law.graph.constant_or(ends, np.nan)
    said, under = f"{name} is {show(x)}", f"under {law.describe()}"
    if law.family is categorical.FAMILY and (x < 1 or x > high or x % 1):
        advice = "Categories count from 1." if high > 1 else "Give dcat all the weights, as in p[]."
        return f"{said}, but {under} it must be a whole number from 1 to {show(high)}.", advice
    if np.any(x < low):
        return f"{said}, but {under} it must be {'above 0' if 0 < low < 1e-300 else f'at least {show(low)}'}.", ""
    if np.any(x > high):
        return f"{said}, but {under} it must be at most {show(high)}.", ""
    if law.family is multinomial.FAMILY and abs(x.sum() - high) > 0:
        return f"{said}, which adds up to {show(x.sum())}, but the n of {law.name} is {show(high)}.", ""
    if not law.family.whole and np.isin(x, (low, high)).any():
        return f"{said}, at the very edge of {law.describe()}.", "Move it a little inside, or treat it as censored."
    return f"{said}, which is impossible {under}.", ""


def _arguments(law: Law) -> Nodes:
    return joined([*law.typed.values(), *(law.limits or ())])


def _sources(law: Law, model: Model) -> Nodes:
    """The unknowns that the arguments are worked out from."""
    return np.intersect1d(ancestors(law.graph, _arguments(law)), joined(site.unknowns for site in model.sampled))


def _lost_number(law: Law, frozen: Law, non_finite: Mapping[int, str]) -> str:
    """Where arithmetic on the data failed, if that is what reached the law."""
    related = np.intersect1d(ancestors(law.graph, _arguments(law)), list(non_finite)).tolist()
    spoilt = not np.isfinite(frozen.graph.values[joined(frozen.typed.values())]).all()
    said = [non_finite[node] for node in related or (non_finite if spoilt else ())]
    return f"{said[0]}: check those data for a zero or a wrong sign." if said else ""


def _order(law: Law) -> str:
    return f" The arguments of {law.name} are ({', '.join(law.typed)})." * (
        len(law.typed) > 1 and not law.spelling.repeats
    )


def require_no_stray_data(forward: Sequence[Site], data: Mapping[str, Floats], arrays: Mapping[str, Array]) -> None:
    """With data called Y, the observations y would be simulated, and the answer would ignore them."""
    stray = {name.lower(): name for name in data if name not in arrays}
    for site in forward:
        name, given = site.array.name, stray.get(site.array.name.lower())
        if given and name not in data and data[given].size >= site.array.nodes.size:
            cause = f"The data give {given}, which is not used, and nothing for {name}. Capitals matter: rename one."
            raise InputError(cause, site.place)
