"""How much a chain file may hold."""

from pathlib import Path

from samplers.errors import InputError

MOST_COLUMNS = 1_000_000
MOST_CHAINS = 10_000


def require_room(path: Path | str, *, chains: int = 0, columns: int = 0, values: float = 0) -> None:
    """Refuse a file that is past a limit, or whose `values` still to be read would not fit in memory."""
    import psutil

    if chains > MOST_CHAINS:
        raise InputError(f"{path} has more than {MOST_CHAINS:,} chains, which is the limit.")
    if columns > MOST_COLUMNS:
        raise InputError(f"{path} has {columns:,} columns; the limit is {MOST_COLUMNS:,}.")
    if 8 * values > (free := psutil.virtual_memory().available):
        raise InputError(
            f"{path} needs about {8 * values / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. "
            "Thin it, or leave out some variables."
        )
