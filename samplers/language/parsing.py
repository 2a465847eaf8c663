"""Text to syntax tree, with a plain message for each way in which that can fail."""

import re
import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lark import Lark, UnexpectedCharacters, UnexpectedToken
from lark.utils import TextSlice

from samplers.errors import InputError
from samplers.language.building import Builder
from samplers.language.mistakes import explain_character, explain_token, place_in
from samplers.language.syntax import Expression, Formula, ModelText, Statement

MAX_CHARACTERS = 1_000_000
BUILT_IN = "built-in"  # the source of the places in our own formulas

# One character for one, so that columns stay as they were typed.
_PASTED = str.maketrans("−–×·∗÷∼\ufeff\u200b", "--***/~  ")
_COMMENT = re.compile(r"#[^\n]*|/\*.*?(?:\*/|\Z)|%_%", re.DOTALL)  # R2WinBUGS puts %_% before I(,)
_DEFINITION = re.compile(r"[\s;]*[^\W\d][\w.]*\s*(<-|=(?!=))")
# `model;` as DoodleBUGS writes it, `MODEL rats`, or the R function that R2jags takes in a model's place.
_HEADER = re.compile(
    r"\s*(?:model\b(?:\s+[\w.]+)?(?:\s*;)?|[\w.]+\s*(?:<-|=)\s*function\s*\(\s*\))(?=\s*(?:\{|const\s|var\s))", re.I
)

_builder = Builder()
_one_at_a_time = threading.Lock()  # the builder holds the name of the text that it is reading


def parse_statements(text: str, source: str) -> tuple[Statement, ...]:
    return tuple(_parse(_plain(text, source), "statements", source))


def parse_model(text: str, source: str) -> ModelText:
    """A BUGS model. The `model { }` around it may be left out."""
    text = _plain(text, source)
    if header := _HEADER.match(text):
        text = _blank(header[0]) + text[header.end() :]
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
            raise InputError("The formula itself is missing: write it last, with no name.", place_in(text, end, source))
        definitions += _parse(text, "statements", source, start, end)
        start = end + 1
    return Formula(tuple(definitions), _parse(text, "expression", source, start, len(text.rstrip(" \t\r\n;"))))


@cache
def parse_builtin(text: str) -> Expression:
    """One of the formulas with which functions and distributions are defined."""
    return parse_formula(text, BUILT_IN).value


def _plain(text: str, source: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The {source} is longer than the limit of {MAX_CHARACTERS:,} characters.")

    def blank(comment: re.Match[str]) -> str:
        if comment[0].startswith("/*") and not comment[0][2:].endswith("*/"):
            raise InputError("This comment is never closed with */.", place_in(text, comment.start(), source))
        return _blank(comment[0])

    text = re.sub(r"\r(?!\n)", "\n", text.translate(_PASTED))
    return _COMMENT.sub(blank, text)


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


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


@lru_cache(maxsize=32)  # one edit reads the same few texts many times
def _parse(text: str, rule: str, source: str, start: int = 0, end: int | None = None) -> Any:
    end, formula = len(text) if end is None else max(start, end), rule == "expression"
    with _one_at_a_time:
        _builder.source = source
        try:
            return _parser().parse(TextSlice(text, start, end), start=rule)
        except UnexpectedCharacters as error:
            raise explain_character(text, error.pos_in_stream or 0, source, formula) from None
        except UnexpectedToken as error:
            raise explain_token(error.token, error.expected, text[:end], start, source, formula) from None
