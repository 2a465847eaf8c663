"""Where the charts of a panel go, in pixels."""

from typing import NamedTuple

HEADER = 22  # holds the legend
LEFT = 60
RIGHT = 18
BOTTOM = 36
GAP = 10
_SMALLEST = (215, 135)  # a chart with its axes


class Area(NamedTuple):
    left: int
    top: int
    width: int
    height: int


def areas(size: tuple[int, int], count: int, columns: int = 1, linked: bool = False) -> list[Area]:
    """The insides of `count` charts of equal size. Linked rows have an x axis only beneath the last."""
    rows = max(1, -(-count // columns))
    between = GAP if linked else BOTTOM + GAP
    across = (size[0] - RIGHT) // columns
    width = max(across - LEFT, 8)
    height = max((size[1] - HEADER - BOTTOM - between * (rows - 1)) // rows, 8)
    return [
        Area(LEFT + across * (index % columns), HEADER + (height + between) * (index // columns), width, height)
        for index in range(count)
    ]


def grid(size: tuple[int, int], wanted: int) -> tuple[int, int]:
    """How many of `wanted` charts fit legibly, and in how many columns."""
    most_columns = max(1, (size[0] - RIGHT) // _SMALLEST[0])
    most_rows = max(1, (size[1] - HEADER) // _SMALLEST[1])
    count = min(wanted, most_columns * most_rows)

    def room(columns: int) -> float:
        rows = -(-count // columns)
        return min(size[0] / columns / _SMALLEST[0], size[1] / rows / _SMALLEST[1])

    return count, max(range(1, count + 1), key=room)
