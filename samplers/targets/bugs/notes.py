"""Remarks on a model that runs, but perhaps not as its author meant."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from samplers.draws import FROM_THE_PRIOR
from samplers.language.data import Data
from samplers.language.syntax import Call, Loop, Sum
from samplers.tape.nodes import joined
from samplers.targets.bugs.model import Array, Model, sized
from samplers.targets.bugs.relations import Relation
from samplers.targets.bugs.remarks import SampledIndex
from samplers.targets.bugs.translation import Translation


def notes_on(model: Model, translation: Translation, data: Data, inits: Sequence[Data]) -> tuple[str, ...]:
    relations = [relation for group in translation.relations.values() for relation in group]
    return (
        *data.notes,
        *_unused_data(model, data),
        *_unmodelled_rows(model, data),
        *_unused_inits(model, inits),
        *dict.fromkeys(_straying_indices(model, translation.remarks.indices)),
        *_single_turns(model.arrays, relations),
        *_unbracketed_ranges(relations),
    )


def _unused_data(model: Model, data: Data) -> Iterator[str]:
    unused = [name for name in data.arrays if name not in model.arrays]
    if unused:
        yield f"The model does not use these data: {', '.join(unused)}."
    unobserved = {name.lower(): name for name in model.arrays if name not in data.arrays}
    for name in (name for name in unused if name.lower() in unobserved):
        yield f"The data give {name}, but the model has {unobserved[name.lower()]}. Capitals matter."
    if data.arrays and not (model.observed or model.sampled or model.observations):
        yield FROM_THE_PRIOR


def _unmodelled_rows(model: Model, data: Data) -> Iterator[str]:
    """A loop that stops short of its data is the commonest way to lose observations."""
    sites = [*model.observed, *model.sampled, *model.forward]
    for name in dict.fromkeys(site.array.name for site in model.observed if site.array.name in data.arrays):
        values = np.atleast_1d(data.arrays[name])
        last = joined(site.positions for site in sites if site.array.name == name).max() // values[0].size + 1
        if not np.isnan(values[last:]).all():
            kind = "rows" if values.ndim > 1 else "values"
            yield f"{name} has {len(values):,} {kind}, but no ~ goes beyond number {last:,}. Check the loop's limit."


def _unused_inits(model: Model, inits: Sequence[Data]) -> Iterator[str]:
    sampled = {site.array.name: site.array.nodes for site in model.sampled}
    given = {name: values for each in inits for name, values in each.arrays.items()}
    if unused := sorted(given.keys() - sampled.keys()):
        yield f"These inits are not needed, because nothing of that name has to be sampled: {', '.join(unused)}."
    for name in (name for name in given if name in sampled and given[name].size > sampled[name].size):
        yield f"In the inits {name} is {sized(given[name].shape)}, but in the model {sized(sampled[name].shape)}."


def _straying_indices(model: Model, indices: Sequence[SampledIndex]) -> Iterator[str]:
    """Only a note, because interval arithmetic can overstate the range of an expression."""
    for index in indices:
        ends = np.append(model.ranges.low[index.nodes], model.ranges.high[index.nodes])
        for value in ends[np.isfinite(ends) & ((ends < 1) | (ends > index.size))][:1]:
            what = f"On line {index.variable.place.line}, an index of {index.variable.name}"
            yield f"{what} may reach {value:g}. Whatever takes it outside 1:{index.size} is given probability zero."


def _loops(relations: Sequence[Relation]) -> list[Loop]:
    return list({id(loop): loop for relation in relations for loop in relation.loops}.values())


def _single_turns(arrays: Mapping[str, Array], relations: Sequence[Relation]) -> Iterator[str]:
    for loop in _loops(relations):
        has_range = any(isinstance(node, Call) and node.name in (":", "c", "rep") for node in loop.over.walk())
        if not has_range and all(
            each.name in arrays and arrays[each.name].nodes.size == 1 for each in loop.over.variables()
        ):
            yield f"The loop on line {loop.counter.place.line} has one turn. For more, write a range such as 1:N."


def _unbracketed_ranges(relations: Sequence[Relation]) -> Iterator[str]:
    parts = [loop.over for loop in _loops(relations)] + [
        part for each in relations for part in (each.left, *each.right)
    ]
    ends = (node.arguments[1] for part in parts for node in part.walk() if isinstance(node, Call) and node.name == ":")
    if lines := sorted({end.place.line for end in ends if isinstance(end, Sum) and not end.bracketed}):
        where = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
        yield f"On {where}, a range such as 1:k-1 is read as BUGS reads it, 1:(k-1). JAGS would read (1:k)-1."
