"""Counts and names as the window writes them."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def brief(value: float) -> str:
    """To three figures, such as 0.250 or 12.5 k."""
    units = ((" G", 1e9), (" M", 1e6), (" k", 1e3))
    unit, size = next((pair for pair in units if value >= 0.9995 * pair[1]), ("", 1))
    return f"{value / size:#.3g}".removesuffix(".") + unit


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the rest as it is."""
    return text[:1].upper() + text[1:]


def extent_of(array: str, shape: Sequence[int]) -> str:
    """As a model would write the whole of it, such as Y[1:30,1:5]."""
    return f"{array}[{','.join(f'1:{size}' for size in shape)}]"
