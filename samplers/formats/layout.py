"""What a format knows about a text file, once it has seen the header."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    name: str
    burn_in_percent: int = 0  # what its own tools drop


@dataclass(frozen=True)
class Layout:
    format: Format
    names: tuple[str, ...]  # of every column; "" for one to pass over
    chain: int | None = None  # the column that tells chains apart
    iteration: int | None = None  # the column that counts iterations
    iteration_in_doubt: bool = False  # its name could be a variable's, and it is one unless it counts upwards
    thin: int = 1  # iterations from row to row, where no column counts them
    warmup: int = 0  # rows
    ends_every_line: bool = False  # so a last line without a line end is cut short
    model: str = ""
