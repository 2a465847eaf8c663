"""The members of a project that hold draws: `draws.json`, and arrays for each chain."""

import hashlib
import json
from collections.abc import Mapping
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from samplers.draws import Chain, Draws, MissedMode, Sampling
from samplers.errors import InputError
from samplers.formats.checking import checked
from samplers.formats.limits import MOST_CHAINS, MOST_COLUMNS
from samplers.saving.archive import Damaged, Reader, Writer
from samplers.saving.work import Checkpoint

INDEX = "draws.json"

_NO_DRAWS = b"null"  # it is spelt out, so that a damaged zip which has lost its draws is noticed
_LARGEST = 2**62
_Word = Annotated[int, Meta(ge=0)]


class _Checkpoint(Struct):
    sampler: str
    unknowns: dict[str, float]
    tally: dict[str, float]
    state: tuple[str, ...]
    generator: tuple[_Word, _Word, _Word, _Word, _Word, _Word]
    log_density: float | None = None


class _Chain(Struct):
    number: Annotated[int, Meta(ge=0, le=_LARGEST)]
    warmup: Annotated[int, Meta(ge=0, le=_LARGEST)]
    first: Annotated[int, Meta(ge=-_LARGEST, le=_LARGEST)]
    step: Annotated[int, Meta(ge=1, le=_LARGEST)]
    sampling: Sampling | None = None
    checkpoint: _Checkpoint | None = None


class _Index(Struct):
    project_sha256: str
    names: Annotated[tuple[str, ...], Meta(min_length=1, max_length=MOST_COLUMNS)]
    chains: Annotated[tuple[_Chain, ...], Meta(max_length=MOST_CHAINS)]
    independent: bool = False
    notes: tuple[str, ...] = ()
    sparse: tuple[str, ...] = ()
    missed: tuple[MissedMode, ...] | None = None


def write_draws(archive: Writer, project: bytes, draws: Draws | None, checkpoints: Mapping[int, Checkpoint]) -> None:
    if not draws:
        archive.text(INDEX, _NO_DRAWS)
        return
    chains = []
    for chain in draws.chains:
        archive.array(f"chains/{chain.number}/draws.npy", chain.values)
        chains.append(entry := _Chain(chain.number, chain.warmup, chain.first, chain.step, chain.sampling))
        if saved := checkpoints.get(chain.number):
            for name, values in saved.state.items():
                archive.array(f"chains/{chain.number}/state/{name}.npy", values)
            entry.checkpoint = msgspec.convert(vars(saved) | {"state": tuple(saved.state)}, _Checkpoint)
    digest, sparse = hashlib.sha256(project).hexdigest(), tuple(sorted(draws.sparse))
    index = _Index(digest, draws.names, tuple(chains), draws.independent, draws.notes, sparse, draws.missed)
    archive.text(INDEX, json.dumps(msgspec.to_builtins(index, enc_hook=lambda number: number.item())).encode())


def read_draws(archive: Reader, project: bytes) -> tuple[Draws | None, dict[int, Checkpoint]]:
    """There are no checkpoints if the project's text is not the one that the draws were saved with."""
    if (content := archive.text(INDEX)).strip() == _NO_DRAWS:
        return None, {}
    try:
        index = checked(json.loads(content), _Index)
    except (ValueError, RecursionError) as error:
        raise Damaged(f"in {INDEX}, {error.cause if isinstance(error, InputError) else error}") from None
    if len(set(index.names)) < len(index.names) or len({each.number for each in index.chains}) < len(index.chains):
        raise Damaged(f"{INDEX} gives a name or a chain twice")
    chains = tuple(_chain(archive, entry, len(index.names)) for entry in index.chains)
    draws = Draws(index.names, chains, index.independent, index.notes, frozenset(index.sparse), index.missed)
    if index.project_sha256 != hashlib.sha256(project).hexdigest():
        return draws, {}
    saved = ((entry.number, entry.checkpoint) for entry in index.chains if entry.checkpoint)
    return draws, {number: _checkpoint(archive, number, entry) for number, entry in saved}


def _chain(archive: Reader, entry: _Chain, columns: int) -> Chain:
    values, sampling = archive.array(f"chains/{entry.number}/draws.npy", 2), entry.sampling or Sampling({})
    counts = (sampling.iterations, sampling.seconds, sampling.proposals, sampling.non_finite)
    shares = (sampling.acceptance or 0, *(sampling.band or ()))
    if len(values) != columns or entry.first + entry.step * values.shape[1] > _LARGEST:
        raise Damaged(f"the draws of chain {entry.number} do not match {INDEX}")
    if not all(0 <= count <= _LARGEST for count in counts) or not all(0 <= share <= 1 for share in shares):
        raise Damaged(f"chain {entry.number} has impossible counts")
    return Chain(entry.number, values, entry.warmup, entry.first, entry.step, entry.sampling)


def _checkpoint(archive: Reader, number: int, entry: _Checkpoint) -> Checkpoint:
    state = {name: archive.array(f"chains/{number}/state/{name}.npy", 1) for name in dict.fromkeys(entry.state)}
    return Checkpoint(entry.unknowns, entry.tally, state, entry.generator, entry.sampler, entry.log_density)
