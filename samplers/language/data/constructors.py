"""The ways in which R's notation spells an array. This table is all that a text of data can call."""

import math
import re
from collections.abc import Callable

import numpy as np

from samplers.language.data.calls import Argument, Call, Value
from samplers.language.data.scanner import COMMENT
from samplers.language.data.variables import size_text, values_text

ATTRIBUTES = ("", "data", "dim", "names", "levels", "label")  # those of structure() that matter, without the dot
_R_INTEGERS = re.compile(r"\dL|:|as\.integer")
_LEVELS_SHOWN = 12


def _combine(call: Call) -> Value:
    parts = [call.flat(argument.value) for argument in call.arguments if argument.value is not None]
    if len({part.dtype for part in parts if part.dtype == object or not np.isnan(part).all()}) > 1:
        word = next(item for part in parts for item in part if isinstance(item, str))
        raise call.error(f'the text "{word[:30]}" is among numbers. Write a number without quotation marks, or NA.')
    return np.concatenate(parts) if parts else None


def _structure(call: Call) -> Value:
    given = {argument.name.lower().lstrip("."): argument for argument in call.arguments}
    content = given.get("data") or given.get("")
    if content is None or len(given) < len(call.arguments) or {"data", ""} <= given.keys():
        raise call.error("write an array as structure(.Data = c(...), .Dim = c(...)).")
    for name in sorted(given.keys() - {*ATTRIBUTES, "dimnames"}):
        if name.startswith("dim") or content.name:  # R's arrays carry all sorts of attributes; WinBUGS's have none
            raise call.error(f"structure() does not take '{given[name].name}'. Is .Dim misspelt, or a ')' missing?")
    if isinstance(content.value, list):
        names = call.flat(given["names"].value) if "names" in given else ()
        if len(names) != len(content.value):
            return content.value
        return [item._replace(name=str(name)) for item, name in zip(content.value, names, strict=True)]
    if levels := given.get("levels") or given.get("label"):
        _note_levels(call, call.flat(levels.value).tolist() if "class" in given else [])
    if "dim" not in given:
        return content.value
    return _in_order(call, content, given["dim"])


def _in_order(call: Call, content: Argument, dim: Argument) -> np.ndarray:
    """R fills the first index first, and WinBUGS the last. In a list, only the spelling tells who wrote it."""
    values, shape = call.flat(content.value), call.shape(dim.value, dim.name)
    as_r = _shaped(call, values, shape)
    spelt_as_r = dim.name == "dim" or _R_INTEGERS.search(COMMENT.sub("", call.scanner.text[dim.start : dim.end]))
    could_be_r = call.in_r or spelt_as_r
    if not call.in_list or (could_be_r and not content.name) or values.dtype == object:
        return as_r
    as_winbugs = values.reshape(shape)
    if (content.name and not could_be_r) or np.array_equal(as_r, as_winbugs, equal_nan=True):
        return as_winbugs
    raise call.error(
        "the order of the values is ambiguous, because this is written partly as WinBUGS does and partly as R does. "
        "If they go row by row, as in WinBUGS, begin with list( and write structure(.Data = c(...), .Dim = c(2, 3)). "
        "If they go column by column, as in R, write array(c(...), dim = c(2, 3))."
    )


def _shaped(call: Call, values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if values.size != math.prod(shape):
        wanted = f"a {size_text(shape)} array, which needs {math.prod(shape):,}"
        if len(shape) == 1:
            wanted = f"a length of {shape[0]}"
        raise call.error(f"{values_text(values.size)} for {wanted}.")
    return values.reshape(shape, order="F")


def _filled(call: Call, values: np.ndarray, size: int) -> np.ndarray:
    """One value fills an array. R would recycle several too, and so hide a lost row."""
    if values.size != 1:
        return values
    call.reserve(size)
    return values.repeat(size)


def _array(call: Call) -> Value:
    given = call.bound("data", "dim", "dimnames")
    values = call.flat(given.get("data", np.array(np.nan)))
    shape = call.shape(given["dim"], "dim") if "dim" in given else values.shape
    return _shaped(call, _filled(call, values, math.prod(shape)), shape)


def _matrix(call: Call) -> Value:
    given = call.bound("data", "nrow", "ncol", "byrow", "dimnames")
    values = call.flat(given.get("data", np.array(np.nan)))
    rows, columns = (call.count(given[name], name) if name in given else None for name in ("nrow", "ncol"))
    if rows is None:
        rows = math.ceil(values.size / (columns or 1))
    if columns is None:
        columns = math.ceil(values.size / (rows or 1))
    values = _filled(call, values, rows * columns)
    by_column = _shaped(call, values, (rows, columns))
    return values.reshape(rows, columns) if "byrow" in given and call.number(given["byrow"], "byrow") else by_column


def _repeat(call: Call) -> Value:
    given = call.bound("x", "times", "length.out", "each")
    values, each = call.flat(given.get("x")), call.count(given.get("each", np.array(1.0)), "each")
    if each != 1:
        call.reserve(values.size * each)
        values = values.repeat(each)
    if "length.out" in given and values.size:
        call.reserve(length := call.count(given["length.out"], "length.out"))
        return np.tile(values, math.ceil(length / values.size))[:length]
    times = call.counts(given.get("times", np.array(1.0)), "times")
    if len(times) not in (1, len(values)):
        raise call.error(f"rep() has {values_text(len(values))}, but {len(times)} numbers of times.")
    call.reserve(int(times[0]) * len(values) if len(times) == 1 else int(times.sum()))
    return np.tile(values, times[0]) if len(times) == 1 else values.repeat(times)


def _sequence(call: Call) -> Value:
    given = {name: call.number(value, name) for name, value in call.bound("from", "to", "by", "length.out").items()}
    start, end, by = given.get("from", 1.0), given.get("to"), given.get("by")
    if "length.out" in given and (end is None or (by is None and "from" in given)):
        call.reserve(length := call.count(np.array(given["length.out"]), "length.out"))
        if end is not None:
            return np.linspace(start, end, length)
        return start + (1 if by is None else by) * np.arange(length)
    if end is None or "length.out" in given or by == 0 or (by is not None and (end - start) * by < 0):
        raise call.error("write seq(from, to, by) with a step that leads to the end, or seq(from, to, length.out = n).")
    return steps(start, end, by, call.reserve)


def steps(start: float, end: float, by: float | None, reserve: Callable[[float], None]) -> np.ndarray:
    by = by or math.copysign(1, end - start)
    count = (end - start) / by + 1 + 1e-10  # R's allowance for rounding
    reserve(count)
    return start + by * np.arange(int(count))


def _bind(call: Call) -> Value:
    by_row = call.function.lower() == "rbind"
    parts = [call.numbers(argument.value) for argument in call.arguments]
    parts = [np.atleast_2d(part if by_row else part.T) for part in parts]
    widths = {part.shape[1] for part in parts if part.size != 1} or {1}
    if not parts or len(widths) > 1 or any(part.ndim > 2 for part in parts):
        raise call.error(f"{call.function}() needs vectors or matrices of one length, not {sorted(widths)}.")
    width = widths.pop()
    call.reserve(width * sum(part.size == 1 for part in parts))
    matrix = np.concatenate([np.broadcast_to(part, (len(part), width)) for part in parts])
    return matrix if by_row else matrix.T


def _diagonal(call: Call) -> Value:
    given = call.bound("x", "nrow")
    values = call.numbers(given.get("x"))
    if values.ndim > 1:
        return values.diagonal().copy() if values.ndim == 2 else call.array(None)
    if values.size == 1 and "nrow" not in given:
        given["nrow"], values = values, np.array(1.0)
    size = call.count(given["nrow"], "nrow") if "nrow" in given else values.size
    call.reserve(size * size)
    return np.diag(_shaped(call, _filled(call, values, size), (size,)))


def _zeros(call: Call) -> Value:
    call.reserve(length := call.count(call.bound("length").get("length", np.array(0.0)), "length"))
    return np.zeros(length)


def _factor(call: Call) -> Value:
    given = call.bound("x", "levels", "labels", "ordered")
    values = call.flat(given.get("x")).tolist()
    levels = list(dict.fromkeys(call.flat(given["levels"]).tolist() if "levels" in given else values))
    levels = [level for level in levels if level == level]  # not NaN
    if "levels" not in given:
        levels.sort(key=lambda level: (level.casefold(), level.swapcase()) if isinstance(level, str) else level)
    _note_levels(call, levels)
    codes = {level: code for code, level in enumerate(levels, 1)}
    return np.array([codes.get(value, np.nan) for value in values], float)


def _note_levels(call: Call, levels: list[str | float]) -> None:
    shown = [f"{code} = {str(level).removesuffix('.0')}" for code, level in enumerate(levels[:_LEVELS_SHOWN], 1)]
    if shown:
        more = ", ..." * (len(levels) > _LEVELS_SHOWN)
        call.scanner.note(f"{call.subject} is a factor, read as its codes: {', '.join(shown)}{more}.")


def _converted(convert: Callable[[np.ndarray], np.ndarray]) -> Callable[[Call], Value]:
    def read(call: Call) -> Value:
        values = call.numbers(call.bound("x").get("x"))
        return np.asarray(convert(values.ravel(order="F") if values.ndim else values))

    return read


CONSTRUCTORS: dict[str, Callable[[Call], Value]] = {
    "c": _combine,
    "structure": _structure,
    "array": _array,
    "matrix": _matrix,
    "rep": _repeat,
    "seq": _sequence,
    "diag": _diagonal,
    "character": lambda call: np.array([], object),
    "as.integer": _converted(np.trunc),
    **dict.fromkeys(("as.numeric", "as.double", "as.vector"), _converted(np.asarray)),
    **dict.fromkeys(("list", "data.frame"), lambda call: call.arguments),
    **dict.fromkeys(("rbind", "cbind"), _bind),
    **dict.fromkeys(("numeric", "double", "integer", "logical"), _zeros),
    **dict.fromkeys(("factor", "as.factor"), _factor),
}
