"""WinBUGS's rectangular format: headings such as `y[] x[,1]`, rows of numbers, and perhaps `END`."""

import re
from array import array
from itertools import accumulate, takewhile

import numpy as np

from samplers.draws import Floats
from samplers.language.data.columns import HEADING, assembled
from samplers.language.data.scanner import COMMENT, NAME, Scanner, plain_numbers
from samplers.language.data.variables import Data, values_text

FORMAT = "WinBUGS table"
OPENING = re.compile(rf"{HEADING.pattern}(?![ \t]*[,;|<=])")
_STOP = re.compile(rf"(?<![\w.])(?:(?P<end>END|End|end)(?![\w.])|list\s*\(|{NAME} ?\[)")
_LETTERS = re.compile(r"[\[(Dd]")  # one is in every _STOP, and they are far quicker to search for
_BLOCK = 100_000  # characters


def read(scanner: Scanner) -> list[Data]:
    start, headings = scanner.at, []
    while scanner.peek() and (heading := scanner.take(HEADING)):
        scanner.count_variables(1, heading.start())
        headings.append((heading[0], scanner.place(heading.start(), len(heading[0]))))
    if scanner.peek() and scanner.place(scanner.at).line == headings[-1][1].line and scanner.peek().isalpha():
        raise scanner.error("A heading needs brackets with one index left empty, such as y[] or x[,1].")
    rows = _rows(scanner, len(headings), headings[-1][1].line > headings[0][1].line)
    if not len(rows):
        raise scanner.error("This table has headings, but no rows.", start)
    return [assembled(scanner, [(*heading, rows[:, n].copy()) for n, heading in enumerate(headings)], FORMAT)]


def _rows(scanner: Scanner, width: int, headings_wrap: bool) -> Floats:
    values, counts, first = array("d"), array("q"), scanner.at
    while scanner.at < len(scanner.text):
        end = scanner.text.find("\n", scanner.at + _BLOCK) + 1 or len(scanner.text)
        block = COMMENT.sub(lambda comment: " " * len(comment[0]), scanner.text[scanner.at : end])
        stop = _STOP.search(block) if _LETTERS.search(block) else None
        block = block[: stop.start()] if stop else block
        if stop and not stop["end"]:
            block = block[: block.rfind("\n") + 1]
        try:
            values.extend(_numbers(block))
        except ValueError:
            word = next(word for word in re.finditer(r"\S+", block) if not _is_number(word[0]))
            hint = "Use a decimal point, and blanks between values." if "," in word[0] else "Write NA if it is missing."
            cause = f"{word[0][:30]!r} is not a number. {hint} END closes the table."
            raise scanner.error(cause, scanner.at + word.start(), len(word[0])) from None
        counts.extend([len(line.split()) for line in block.removesuffix("\n").split("\n")])
        scanner.at += stop.end() if stop and stop["end"] else len(block)
        if stop:
            break
    _require_full_rows(scanner, np.asarray(counts), width, first, headings_wrap)
    return np.asarray(values).reshape(-1, width)


def _numbers(block: str) -> list[float]:
    if "_" in block:  # Python would take 1_000
        raise ValueError(block)
    return plain_numbers(block.split())


def _is_number(word: str) -> bool:
    try:
        return bool(_numbers(word))
    except ValueError:
        return False


def _require_full_rows(scanner: Scanner, counts: np.ndarray, width: int, first: int, headings_wrap: bool) -> None:
    """A row may run over several lines, if every row does so in the same way. Otherwise a value is lost or extra."""
    lines = np.flatnonzero(counts)
    counts = counts[lines]
    span = len(list(takewhile(lambda total: total < width, accumulate(counts)))) + 1
    wrapped = (
        counts[:span].sum() == width and len(counts) % span == 0 and (counts.reshape(-1, span) == counts[:span]).all()
    )
    lacks_columns = span > 1 and not headings_wrap and (counts == counts[:1]).all()
    if len(counts) and (lacks_columns or not wrapped):
        row, at = int((counts != width).argmax()), first
        for _ in range(lines[row]):
            at = scanner.text.index("\n", at) + 1
        cause = f"This row has {values_text(counts[row])}, but the table's headings call for {width}."
        raise scanner.error(cause + " Write NA for a missing value." * int(counts[row] < width), at)
    if len(counts) and span > 1:
        scanner.note(f"each row of the table is read from {span} lines.")
