"""How much one text of data may hold."""

from samplers.errors import InputError, Place

MOST_CHARACTERS = 64 * 2**20
MOST_VALUES = 20_000_000
MOST_VARIABLES = 100_000
MOST_DIMENSIONS = 16
MOST_NESTING = 40


def too_many_values(place: Place) -> InputError:
    return InputError(f"This would take the data past the limit of {MOST_VALUES:,} values.", place)


def require_dimensions(count: int, place: Place) -> None:
    if count > MOST_DIMENSIONS:
        raise InputError(f"This array has more than {MOST_DIMENSIONS} dimensions, which is the limit.", place)
