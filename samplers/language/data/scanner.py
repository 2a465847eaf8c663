"""A position in a text of data, and the numbers that R and WinBUGS write."""

import math
import re

from samplers.errors import InputError, Place
from samplers.language.data.limits import MOST_CHARACTERS, MOST_VALUES, MOST_VARIABLES, too_many_values

NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]{0,255}"
STRING = r"""(?:"(?:[^"\\]|\\.){0,9999}"|'(?:[^'\\]|\\.){0,9999}'|[“„][^“”\n]{0,9999}[“”]|‘[^’\n]{0,9999}’)"""
LABEL = rf"(?:{NAME}|{STRING}|`[^`\n]{{1,256}}`)"
DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
COMMENT = re.compile(r"#[^\n]*")
CONSTANTS = {
    **dict.fromkeys(("NA", "na", "Na", "NaN", "nan", "NA_real_", "NA_integer_", "NA_character_"), math.nan),
    **dict.fromkeys(("Inf", "inf", "INF"), math.inf),
    **dict.fromkeys(("TRUE", "True", "true", "T"), 1.0),
    **dict.fromkeys(("FALSE", "False", "false", "F"), 0.0),
}

# One character for one, so that columns stay as they were typed.
_PASTED = {
    **dict.fromkeys("−–‐‑", "-"),
    **dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u202f\u3000\u200b\ufeff\x1a", " "),
    **dict.fromkeys("➔⬅⇨⇦", " "),  # the arrows around a fold in a WinBUGS document
    **dict.fromkeys("\r\x0b\x0c\x85\u2028\u2029", "\n"),
}
_BLANK = re.compile(r"\s*(?:#[^\n]*\s*){0,1000}")
_WORD = re.compile(r"[\w.]{1,30}|.", re.DOTALL)


class Scanner:
    def __init__(self, text: str, source: str) -> None:
        if len(text) > MOST_CHARACTERS:
            raise InputError(
                f"The text is longer than the limit of {MOST_CHARACTERS:,} characters.", Place(source, 1, 1)
            )
        text = text.removeprefix("\ufeff").replace("\r\n", "\n")
        for pasted, plain in _PASTED.items():
            text = text.replace(pasted, plain)
        if "```" in text or "//" in text:  # Markdown's fences, and comments in JSON
            text = re.sub(r"(?m)^(?:```\w*[ \t]*|[ \t]*//.*)$", "", text)
        self.text, self.source, self.at = text, source, 0
        self.notes: list[str] = []
        self._values = self._variables = 0.0
        self._known = (0, 1, 0)  # the last position that was placed, its line, and where that begins

    def peek(self) -> str:
        """Move past blanks and comments. The next character, or "" at the end."""
        while (character := self.text[self.at : self.at + 1]) == "#" or character.isspace():
            self.take(_BLANK)
        return character

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def accept(self, character: str) -> bool:
        found = self.peek() == character
        self.at += found
        return found

    def found(self) -> str:
        """What comes next, for a message."""
        word = _WORD.match(self.text, self.at)
        return f"{word[0]!r} follows" if word else "the text ends"

    def place(self, at: int, length: int = 1) -> Place:
        """Lines are counted from the last place, so that placing every name takes linear time."""
        known, line, start = self._known
        breaks = self.text.count("\n", known, at) - self.text.count("\n", at, known)
        if breaks:
            line, start = line + breaks, self.text.rfind("\n", 0, at) + 1
        self._known = (at, line, start)
        return Place(self.source, line, at - start + 1, length)

    def error(self, cause: str, at: int | None = None, length: int = 1) -> InputError:
        return InputError(cause, self.place(self.at if at is None else at, length))

    def note(self, text: str) -> None:
        self.notes.append(f"{self.source}: {text}")

    def reserve(self, values: float, at: int) -> None:
        """Call before making more values than the text spells out."""
        self._values += values
        if self._values > MOST_VALUES:
            raise too_many_values(self.place(at))

    def count_variables(self, count: int, at: int) -> None:
        self._variables += count
        if self._variables > MOST_VARIABLES:
            raise self.error(f"The text has more than {MOST_VARIABLES:,} names or lists, which is the limit.", at)


def unquoted(label: str) -> str:
    return label[1:-1] if label[0] in "\"'`“„‘" else label


def plain_numbers(words: list[str]) -> list[float]:
    """Decimals and CONSTANTS. Raises ValueError for any other word."""
    try:
        return list(map(float, words))
    except ValueError:
        return [CONSTANTS[word] if word in CONSTANTS else float(word.removesuffix("L")) for word in words]
