"""What one file holds, and how several files become one set of draws."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from samplers.draws import Chain, Draws
from samplers.errors import InputError
from samplers.formats.imported import Imported
from samplers.formats.layout import Format
from samplers.formats.names import listed

_MOST_NOTES = 12


@dataclass(frozen=True, eq=False)
class FileDraws:
    path: Path
    format: Format
    draws: Draws  # its chains have the file's own numbers, or 1 if it gives none
    model: str = ""  # its name, if the file gives it


def combine(parts: Sequence[FileDraws]) -> Imported:
    reference = next((part for part in parts if any(map(len, part.draws.chains))), parts[0])
    found = [(chain, part.path) for part in parts for chain in _matched(part, reference)]
    numbers = _renumbered([chain.number for chain, _ in found])
    order = np.argsort(numbers)
    chains = tuple(replace(found[at][0], number=numbers[at]) for at in order)
    notes = [*_differences(parts), *dict.fromkeys(note for part in parts for note in part.draws.notes)]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES - 1 :] = [f"There are {len(notes) - _MOST_NOTES + 1:,} more notes like these."]
    sparse = frozenset.intersection(*(part.draws.sparse for part in parts))
    draws = Draws(reference.draws.names, chains, notes=tuple(notes), sparse=sparse)
    sources = tuple(found[at][1] for at in order)
    return Imported(draws, reference.format.name, reference.format.burn_in_percent, sources)


def _renumbered(numbers: list[int]) -> list[int]:
    """The files' own numbers, counted from 1, unless they clash."""
    if len(set(numbers)) < len(numbers) or min(numbers) < 0:
        return list(range(1, len(numbers) + 1))
    return [number + 1 for number in numbers] if min(numbers) == 0 else numbers


def _matched(part: FileDraws, reference: FileDraws) -> list[Chain]:
    """The part's chains, with their columns in the reference's order."""
    apart = f"{reference.path} and {part.path} are not chains of one run"
    if part.format != reference.format:
        raise InputError(f"{apart}: their formats are {reference.format.name} and {part.format.name}.")
    wanted, own = reference.draws, part.draws
    if own.names == wanted.names:
        return list(own.chains)
    lacking = [name for name in wanted.names if name not in own.columns]
    extra = [name for name in own.names if name not in wanted.columns]
    if lacking or (extra and any(map(len, own.chains))):  # without rows, columns of text are not yet left out
        sides = {"first": lacking, "second": extra}
        differences = [f"only the {side} has {listed(names)}" for side, names in sides.items() if names]
        raise InputError(f"{apart}: {'; '.join(differences)}.")
    order = [own.columns[name] for name in wanted.names]
    return [replace(chain, values=chain.values[order]) for chain in own.chains]


def _differences(parts: Sequence[FileDraws]) -> list[str]:
    notes = []
    if len(models := sorted({part.model for part in parts if part.model})) > 1:
        notes.append(f"The files have the same columns but come from different models: {listed(models)}.")
    if len(steps := sorted({chain.step for part in parts for chain in part.draws.chains if len(chain) > 2})) > 1:
        notes.append(f"The chains are thinned differently: by {listed(list(map(str, steps)))}.")
    return notes
