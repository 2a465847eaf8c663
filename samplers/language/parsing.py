"""Text to syntax tree, with a plain message for each way in which that can fail."""

import re
import threading
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken
from lark.utils import TextSlice

from samplers.errors import InputError, Place
from samplers.language.building import Builder
from samplers.language.syntax import Expression, Formula, ModelText, Statement

MAX_CHARACTERS = 1_000_000

# One character for one, so that columns stay as they were typed.
_PASTED = str.maketrans("−–×·∗÷∼\ufeff\u200b", "--***/~  ")
_COMMENT = re.compile(r"#[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_DEFINITION = re.compile(r"[\s;]*[^\W\d][\w.]*\s*(<-|=(?!=))")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}

_builder = Builder()
_one_at_a_time = threading.Lock()  # the builder holds the name of the text that it is reading


def parse_statements(text: str, source: str) -> tuple[Statement, ...]:
    return tuple(_parse(_plain(text, source), "statements", source))


def parse_model(text: str, source: str) -> ModelText:
    """A BUGS model. The `model { }` around it may be left out."""
    text = _plain(text, source)
    if re.match(r"\s*(var\s+[^\W\d]|(data|model)\s*\{)", text):
        model: ModelText = _parse(text, "model", source)
        return model
    return ModelText((), (), _parse(text, "block" if text.lstrip().startswith("{") else "statements", source))


def parse_formula(text: str, source: str) -> Formula:
    """Definitions, one a line, and then an expression. Here alone a line end counts: `a <- 1` must not take `-x^2`."""
    text, start = _plain(text, source), 0
    definitions = []
    while opening := _DEFINITION.match(text, start):
        end = _end_of_line(text, opening.end())
        if not text[end:].strip(" \t\r\n;"):
            if opening[1] == "<-" and text[opening.end() : opening.end() + 1].strip():
                break  # `x<-1`, with nothing after it, is the formula
            raise InputError("The formula itself is missing: write it last, with no name.", _place(text, end, source))
        definitions += _parse(text, "statements", source, start, end)
        start = end + 1
    return Formula(tuple(definitions), _parse(text, "expression", source, start, len(text.rstrip(" \t\r\n;"))))


@cache
def parse_builtin(text: str) -> Expression:
    """One of the formulas with which functions and distributions are defined."""
    return parse_formula(text, "built-in").value


def _plain(text: str, source: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The {source} is longer than the limit of {MAX_CHARACTERS:,} characters.")

    def blank(comment: re.Match[str]) -> str:
        if comment[0].startswith("/*") and not comment[0][2:].endswith("*/"):
            raise InputError("This comment is never closed with */.", _place(text, comment.start(), source))
        return re.sub(r"[^\n]", " ", comment[0])

    text = re.sub(r"\r(?!\n)", "\n", text.translate(_PASTED))
    return _COMMENT.sub(blank, text)


def _end_of_line(text: str, start: int) -> int:
    """Where a definition ends: at a line end or semicolon that is outside brackets and follows no operator."""
    depth, last = 0, "="
    for at in range(start, len(text)):
        if text[at] in "\n;" and depth <= 0 and last not in "=+-*/^,<>&|":
            return at
        depth += (text[at] in "([") - (text[at] in ")]")
        last = text[at].strip() or last
    return len(text)


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=["model", "block", "statements", "expression"], transformer=_builder)


def _parse(text: str, rule: str, source: str, start: int = 0, end: int | None = None) -> Any:
    end = len(text) if end is None else max(start, end)
    with _one_at_a_time:
        _builder.source = source
        try:
            return _parser().parse(TextSlice(text, start, end), start=rule)
        except UnexpectedCharacters as error:
            raise InputError(f"{error.char!r} has no meaning here.", Place(source, error.line, error.column)) from None
        except UnexpectedToken as error:
            raise _explain(error.token, error.expected, text[:end], start, source) from None


def _explain(token: Token, expected: set[str], text: str, start: int, source: str) -> InputError:
    ended = token.type == "$END"
    at = len(text.rstrip()) if ended else token.start_pos or 0
    place = _place(text, max(at - 1, 0), source) if ended else _place(text, at, source, len(token))
    found = "the text ends" if ended else f"'{token}' follows"
    opened = _open_bracket(text, start, at)
    if not text[start:].strip():
        return InputError("Type a formula, such as exp(-x^2 / 2).", place)
    if "NUMBER" in expected:
        return InputError(f"A number, a name or '(' is needed here, but {found}.", place)
    if "TILDE" in expected:
        return InputError(f"'~' or '<-' is needed after the name on the left, but {found}.", place)
    same_line = not ended and text[text.rfind("\n", 0, at) + 1 : at].strip()
    after_value = re.search(r"[\w.)\]]\s*$", text[max(at - 80, 0) : at]) and not expected & {"LBRACE", "IN", "MODEL"}
    if after_value and token.type in ("NAME", "NUMBER", "LPAR") and (same_line or opened is None):
        return InputError(f"An operator or a comma is missing before '{token}'. To multiply, write *.", place)
    if opened is not None and (text[opened] != "{" or ended):
        closer = _CLOSERS[text[opened]]
        cause = f"This '{text[opened]}' is not closed: '{closer}' is needed, but {found}."
        return InputError(cause, _place(text, opened, source))
    if token in _CLOSERS.values():
        return InputError(f"This '{token}' closes nothing.", place)
    if token == "=":
        return InputError("To compare, write ==.", place)
    needed = {"LPAR": "'('", "LBRACE": "'{'", "IN": "'in'", "MODEL": "'model'"}
    wanted = " or ".join(text for kind, text in needed.items() if kind in expected and "TIMES" not in expected)
    return InputError(f"{wanted} is needed here, but {found}." if wanted else f"'{token}' is out of place.", place)


def _open_bracket(text: str, start: int, end: int) -> int | None:
    opened: list[int] = []
    for at in range(start, end):
        if text[at] in _CLOSERS:
            opened.append(at)
        elif text[at] in ")]}" and opened:
            opened.pop()
    return opened[-1] if opened else None


def _place(text: str, at: int, source: str, length: int = 1) -> Place:
    return Place(source, text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at), length)
