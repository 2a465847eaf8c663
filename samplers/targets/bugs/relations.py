"""A model's statements, each with the loops around it, and the order in which their names can be worked out."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

import numpy as np
from scipy import sparse

from samplers.errors import InputError
from samplers.language.syntax import Definition, Expression, Loop, Statement, Stochastic, Variable
from samplers.targets.laws import find_distribution

Needs = Mapping[str, set[str]]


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


def needs_of(relations: Mapping[str, Sequence[Relation]], declared: Mapping[str, Variable]) -> dict[str, set[str]]:
    """What to translate before each name. A distribution's arguments come last, unless they give its shape."""
    needs = {}
    for name, group in relations.items():
        early = (each.names(isinstance(each.statement, Definition) or each.shaped_by_right) for each in group)
        needs[name] = names_in(declared[name].parts if name in declared else ()).union(*early) & relations.keys()
    return needs


def sizers(relations: Mapping[str, Sequence[Relation]], needs: Needs, data: Container[str]) -> set[str]:
    """The names that are worked out from some data and then size those data's own loops, as `N <- length(y)` does."""
    found: set[str] = set()
    for group in (set(names) for names, recurrent in stages(needs) if recurrent):
        candidates = {name for name in group if name not in data}
        waiting = [name for given in group - candidates for each in relations[given] for name in each.names(False)]
        while waiting:
            if (name := waiting.pop()) in candidates and name not in found:
                found.add(name)
                waiting += needs[name]
    return found


def stages(needs: Needs) -> Iterator[tuple[list[str], bool]]:
    """Groups of names, each after those that it needs, and whether the group needs itself, as a recurrence does."""
    number = {name: k for k, name in enumerate(needs)}
    pairs = np.array([(number[name], number[other]) for name in needs for other in needs[name]], int).reshape(-1, 2)
    links = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), (len(needs), len(needs)))
    groups = sparse.csgraph.connected_components(links, connection="strong")[1]
    members = defaultdict(list)
    for name, group in zip(needs, groups.tolist(), strict=True):
        members[group].append(name)
    order: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(members, ()))
    recurrent = set()
    for user, used in sorted(set(map(tuple, groups[pairs].tolist()))):
        if user == used:
            recurrent.add(user)
        else:
            order.add(user, used)
    return ((members[group], group in recurrent) for group in order.static_order())
