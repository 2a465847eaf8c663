"""Everything, beside the target, that fixes the draws."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field

from samplers.errors import InputError
from samplers.kernel import read_number
from samplers.methods import AUTO
from samplers.targets.target import Start

MAX_CHAINS = 1000
MAX_ITERATIONS = 10**15


def new_seed() -> int:
    return secrets.randbelow(1_000_000) + 1


@dataclass(frozen=True)
class Settings:
    sampler: str = AUTO
    options: Mapping[str, str | float] = field(default_factory=dict)  # only those that are set
    chains: tuple[int, ...] = (1, 2, 3, 4)  # their numbers, which choose their random streams
    starts: Mapping[int, Start] = field(default_factory=dict)  # by chain number; a start may be partial
    burn_in: int | None = None  # None: 1000, or 0 for independent draws
    draws: int = 5000  # iterations after burn-in
    thin: int = 1  # only every thin-th iteration is stored
    seed: int = field(default_factory=new_seed)
    monitor: tuple[str, ...] = ()  # empty: the target's own choice

    def __post_init__(self) -> None:
        counts = {"burn-in": (self.burn_in or 0, 0), "draws": (self.draws, 0), "thin": (self.thin, 1)}
        for name, (count, least) in counts.items():
            if not least <= count <= MAX_ITERATIONS:
                raise InputError(f"{name} must be from {least} to {MAX_ITERATIONS:.0e}, not {count}.")
        if len(self.chains) > MAX_CHAINS:
            raise InputError(f"{len(self.chains):,} chains are more than the limit of {MAX_CHAINS:,}.")
        if self.seed < 0 or min(self.chains, default=1) < 1 or len(set(self.chains)) < len(self.chains):
            raise InputError("The seed must not be negative, and chains need different numbers, from 1 up.")


def read_start(text: str) -> dict[str, float]:
    """From text such as `x = 4, y[1,2] = -0.5`."""
    start: dict[str, float] = {}
    for piece in filter(str.strip, re.split(r"[,;\n](?![^\[]*\])", text.strip().strip("()"))):
        name, equals, value = piece.partition("=")
        name = "".join(name.split())
        if not (name and equals):
            raise InputError(
                f"A start is written like x=4, y=0.5, with a point for decimals. '{piece.strip()}' is not."
            )
        if name in start:
            raise InputError(f"The start gives {name} twice.")
        start[name] = read_number(value.strip(), name)
    return start
