"""Draws that came from files, and the burn-in that goes with them."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from samplers.draws import Chain, Draws
from samplers.errors import InputError


@dataclass(frozen=True, eq=False)
class Imported:
    draws: Draws  # every row, warm-up too
    format: str  # for people: "Stan CSV", "MrBayes"
    burn_in_percent: int  # what the format's own tools drop
    sources: tuple[Path, ...]  # the file of each chain

    @property
    def burn_in(self) -> int:
        """The format's usual burn-in, as an iteration for `Draws.kept`. The shortest chain that has rows sets it."""
        ends = [
            chain.iteration(chain.warmup + rows) - 1
            for chain in self.draws.chains
            if (rows := _share(chain, Fraction(self.burn_in_percent)))
        ]
        return min(ends, default=0)

    def kept(self, burn_in: str | int | None = None, thin: int = 1) -> Draws:
        """The draws left after any warm-up and `burn_in`: a count of rows, "25%", or None for the format's usual."""
        text = f"{self.burn_in_percent}%" if burn_in is None else str(burn_in).strip()
        if re.fullmatch(r"\d{1,15}|\d{1,6}e\d", text):
            count = int(float(text))
            dropped, amount = [count] * len(self.draws.chains), "draw" if count == 1 else f"{count:,} draws"
        elif match := re.fullmatch(r"(\d{1,2}(?:[.,]\d{1,9})?|100) ?%", text):
            percent = Fraction(match[1].replace(",", "."))
            dropped, amount = [_share(chain, percent) for chain in self.draws.chains], text
        else:
            raise InputError(f"The burn-in is {text!r}. Give a number of draws, such as 500, or a share, such as 25%.")
        chains = tuple(_without(c, rows, thin) for c, rows in zip(self.draws.chains, dropped, strict=True))
        note = f"Burn-in: the first {amount} of each chain" if any(dropped) else "Burn-in: none"
        if any(chain.warmup for chain in self.draws.chains):
            note += ", beyond the warm-up that the files mark"
        if burn_in is None:
            note += f" (the default for this format, {self.format})"
        return replace(self.draws, chains=chains, notes=(*self.draws.notes, f"{note}."))


def _share(chain: Chain, percent: Fraction) -> int:
    return int(max(len(chain) - chain.warmup, 0) * percent / 100)


def _without(chain: Chain, rows: int, thin: int) -> Chain:
    return replace(chain, warmup=chain.warmup + rows).kept(0, thin)
