"""Telling the formats apart. One text may hold several sections, such as a list and then a table."""

import re
from collections.abc import Callable
from dataclasses import replace

from samplers.language.data import dumps, json_values, lists, spreadsheets, winbugs_tables
from samplers.language.data.merging import merge
from samplers.language.data.scanner import Scanner
from samplers.language.data.variables import Data

Reader = Callable[[Scanner], list[Data]]

# How each format begins, and its reader. What begins like none of them is read as a spreadsheet.
_FORMATS: dict[re.Pattern[str], Reader] = {
    lists.OPENING: lists.read,
    winbugs_tables.OPENING: winbugs_tables.read,
    dumps.OPENING: dumps.read,
    json_values.OPENING: json_values.read,
}
# Such as "Data" or "Inits for chain 2 (dispersed):", on its own line or in front of a list.
_CAPTION = re.compile(r"[^\W\d](?:(?!list\s*\()(?:[^\n=<\[{(]|(?<= )\()){0,200}(?:(?=list\s*\()|\n|\Z)")
_MOST_CAPTIONS = 5  # in a row
_MODEL = re.compile(r"(?:model|data)\s*\{|var\s+\w+\s*[\[,;]")
_CALL = re.compile(r"[\w.]+\([^\n]*\)[ \t;]*(?:\n|\Z)")
_ARROW = re.compile(r"[\w\])] *<-")


def read_data(text: str, source: str) -> Data:
    """Every variable in `text`. `source` names it in messages."""
    scanner = Scanner(text, source)
    data = merge(_sections(scanner, _FORMATS))
    return replace(data, notes=(*scanner.notes, *data.notes))


def read_sets(text: str, source: str) -> list[Data]:
    """One `Data` for each list in `text`, as for several chains' inits. A table belongs to the list above it."""
    scanner = Scanner(text, source)
    groups: list[list[Data]] = []
    names: set[str] = set()
    for data in _sections(scanner, _FORMATS | {json_values.OPENING: json_values.read_sets}):
        whole = data.arrays.keys() - data.columns.keys()
        if not groups or data.format not in (winbugs_tables.FORMAT, spreadsheets.FORMAT) or whole & names:
            groups.append([])
            names = set()
        groups[-1].append(data)
        names |= whole
    sets = [merge(group) for group in groups]
    return [replace(data, notes=(*scanner.notes, *data.notes)) for data in sets[:1]] + sets[1:]


def _sections(scanner: Scanner, formats: dict[re.Pattern[str], Reader]) -> list[Data]:
    sections: list[Data] = []
    if not scanner.peek():
        raise scanner.error("There are no values here.", 0)
    while scanner.peek():
        if _MODEL.match(scanner.text, scanner.at):
            raise scanner.error("This is a model. Only its data, or its initial values, belong here.")
        if sections and (scanner.accept(",") or scanner.accept(";")):
            continue
        if read := _reader(scanner, formats):
            scanner.count_variables(1, scanner.at)
            sections += read(scanner)
        elif not _skip_captions(scanner, formats, may_end=bool(sections)):
            sections += _spreadsheet(scanner, bool(sections))
    return sections


def _reader(scanner: Scanner, formats: dict[re.Pattern[str], Reader]) -> Reader | None:
    return next((read for opening, read in formats.items() if opening.match(scanner.text, scanner.at)), None)


def _skip_captions(scanner: Scanner, formats: dict[re.Pattern[str], Reader], may_end: bool) -> bool:
    """Lines of words are captions if a section follows them. Otherwise they may be the top of a spreadsheet."""
    start, captions = scanner.at, list[str]()
    while len(captions) < _MOST_CAPTIONS and (caption := scanner.take(_CAPTION)):
        captions.append(caption[0].strip())
        if re.search(r"[,;\t] *-?\.?\d", caption[0]):
            break
        if _reader(scanner, formats) if scanner.peek() else may_end:
            scanner.note(f"the words {' '.join(captions)!r} are skipped.")
            return True
    scanner.at = start
    return False


def _spreadsheet(scanner: Scanner, after_section: bool) -> list[Data]:
    """The rest of the text, unless it is plainly something else."""
    if after_section and scanner.peek() in ")]}":
        raise scanner.error(f"This '{scanner.peek()}' closes nothing.")
    ahead = scanner.text[scanner.at : scanner.at + 1000]
    if _ARROW.search(ahead) or (after_section and _CALL.match(ahead)):
        raise scanner.error("This is R code. Data are read, never run: write name <- values, or use R's dump().")
    return spreadsheets.read(scanner)
