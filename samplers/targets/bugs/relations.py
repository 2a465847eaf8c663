"""A model's statements, each with the loops around it, and the order in which their names can be worked out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from samplers.errors import InputError
from samplers.language.syntax import Definition, Expression, Loop, Statement, Stochastic, Variable
from samplers.targets.laws import find_distribution


@dataclass(frozen=True, eq=False)
class Relation:
    statement: Definition | Stochastic
    loops: tuple[Loop, ...]

    @property
    def left(self) -> Variable:
        return self.statement.left

    @property
    def shaped_by_right(self) -> bool:
        """Whether the left leaves a size open that the right may have to supply."""
        is_open = not self.left.indices or None in self.left.indices
        statement = self.statement
        return is_open and (
            isinstance(statement, Definition) or bool(find_distribution(statement.distribution)[0].shaped_like)
        )

    @property
    def right(self) -> tuple[Expression, ...]:
        return (self.statement.value,) if isinstance(self.statement, Definition) else self.statement.parts

    def names(self, right: bool = True) -> set[str]:
        parts = [*(loop.over for loop in self.loops), *self.left.parts, *(self.right if right else ())]
        return names_in(parts) - {loop.counter.name for loop in self.loops}


def names_in(parts: Iterable[Expression]) -> set[str]:
    return {variable.name for part in parts for variable in part.variables()}


def relations_in(statements: Iterable[Statement], loops: tuple[Loop, ...] = ()) -> Iterator[Relation]:
    counters = {loop.counter.name for loop in loops}
    for statement in statements:
        name = statement.counter if isinstance(statement, Loop) else statement.left
        if name.name in counters:
            raise InputError(f"{name.name} counts a loop around this, and cannot be set inside it.", name.place)
        if isinstance(statement, Loop):
            yield from relations_in(statement.body, (*loops, statement))
        else:
            yield Relation(statement, loops)


def by_name(relations: Iterable[Relation]) -> dict[str, list[Relation]]:
    grouped = defaultdict(list)
    for relation in relations:
        grouped[relation.left.name].append(relation)
    return dict(grouped)


def stages(
    relations: Mapping[str, Sequence[Relation]], declared: Mapping[str, Variable]
) -> Iterator[tuple[list[str], bool]]:
    """Groups of names, each after those that it needs, and whether the group needs itself, as a recurrence does."""
    names = list(relations)
    number = {name: k for k, name in enumerate(names)}
    pairs = [
        (number[name], number[other])
        for name in names
        for other in _needs(relations[name], declared.get(name))
        if other in number
    ]
    needs = np.array(pairs, int).reshape(-1, 2).T
    links = sparse.csr_array((np.ones(len(pairs)), tuple(needs)), (len(names),) * 2)
    group = connected_components(links, connection="strong")[1]
    members, order = defaultdict(list), TopologicalSorter({int(each): () for each in group})
    for name, each in zip(names, group.tolist(), strict=True):
        members[each].append(name)
    for user, used in sorted(set(zip(*group[needs].tolist(), strict=True))):
        order.add(user, *[used] * (user != used))
    recurrent = set(group[needs[0]][group[needs[0]] == group[needs[1]]].tolist())
    return ((members[each], each in recurrent) for each in order.static_order())


def _needs(relations: Iterable[Relation], declaration: Variable | None) -> set[str]:
    """A distribution's arguments are translated last, unless they give its shape."""
    early = (each.names(isinstance(each.statement, Definition) or each.shaped_by_right) for each in relations)
    return names_in(declaration.parts if declaration else ()).union(*early)
