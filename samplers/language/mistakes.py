"""Why a text did not parse, in the words of the person who typed it."""

import re

from lark import Token

from samplers.errors import InputError, Place

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_REACH = 300  # characters on each side of the fault
_NAME = r"[^\W\d][\w.]*"
_ELSEWHERE = "Cut them out, and give them as Data and as Inits (--data and --inits)."

# Habits from other languages. `§` stands where the parser gave up, and `{0}` for the pattern's first group.
_HABITS = {
    r"\b(?:cat|writeLines|textConnection|paste0?|sink)\s*\([^()]*§|(?:<-|=)\s*§[\"']": (
        "This is the R code around a model. Keep only the model itself, from 'model {{' to its closing brace."
    ),
    r"\b(?:int|real|vector|matrix)\s*§(?:<|\w)|\bparameters\s*§\{": "This looks like Stan, not BUGS or JAGS.",
    r"\blist\s*\([^()]*§|§list\s*\(": f"These are data or initial values, not statements. {_ELSEWHERE}",
    r"\bconst\s+§": (
        "'const' and the header around it are from BUGS 0.5. Move the constants to the data, delete the "
        "'data in' and 'inits in' lines, and write 'model {{' before the statements."
    ),
    r"\b(?:if|while)\s*\([^{}\n]*§|\belse\s*§": (
        "BUGS has no 'if'. Write y <- ifelse(condition, a, b), or multiply by step() or equals()."
    ),
    r"\bfor\s*\([^(){}]*\)\s*§": "'{{' is needed here: the body of a loop goes in braces, even if it is one line.",
    rf"\b(?:[Ff]or|FOR)\s*(?:\(\s*{_NAME}\s*)?§": "Write a loop as: for (i in 1:N) {{ ... }}.",
    r"§/+ *[^\W\d]|/§/|§%(?!\*%|%|/%)": "A comment begins with #. (For a remainder, write %%.)",
    rf"[(,]\s*({_NAME})\s*§=(?!=)": "Arguments go by position, without names: take out '{0} ='. To compare, write ==.",
    r"§\$": "'$' has no meaning here. Each column is a variable of its own: write x[i], not frame$x[i].",
    r"\]\s*§\[": "Indices go in one pair of brackets, as in x[i, j].",
    r"\w\([^()]*\)\s*§\[": "Only a name can take an index. Give this value a name first, as in D <- dim(x).",
    r"\b(log|logit|probit|cloglog|sqrt)\s*\([^~()]*\)\s*§~": (
        "Only a name can stand before ~. Write z ~ ..., and on another line {0}(y) <- z; for data, z <- {0}(y)."
    ),
    rf"({_NAME})\s*\((?:[^~()]*\)\s*§~|[\w\s,]*§[\w ,]*\) *(?:~|<-))": "Indices go in square brackets, as in {0}[i].",
    r"~\s*(d[\w.]*)\s*§": "'(' is needed after {0}, even if it has no arguments.",
    rf"~\s*(?:{_NAME}\s*)?§(?!$)|~\s*{_NAME}\s*\([^~()]*\)\s*§[-+*/^]": (
        "After ~ comes one distribution, such as dnorm(0, 1), and nothing more. For arithmetic, use <- on a new name."
    ),
    r"\)\s*([TIC])\s*\([^(),]*§\)": "Limits need their comma: {0}(low, ), {0}(, high) or {0}(low, high).",
    r"§<\s+-": "Write the arrow <- without a space.",
    r"[\d.]§[eEdD]\s*[-+]\s*\d": "Write a power of ten as in 1.0E-6, with an E and no spaces.",
}
# Habits from the blackboard, which come first in a formula.
_IN_A_FORMULA = {
    rf"^\s*({_NAME}\s*\([\w\s,|]*\))\s*§[=∝]": "Write only the right-hand side, without '{0}' and its sign.",
    r"§~": "A formula is needed here, such as normal_pdf(x, 0, 1). Statements with ~ are conditionals, or a model.",
    r"^[^()]*(?:\([^§]*\)[^()]*)?§(?:,|for\b|if\b|when\b|where\b)\s*([^,\n]*[<>≤≥][^,\n]*?)\s*$": (
        "To give the support, multiply by the condition: ({0}) * ...; in a log density, add log({0})."
    ),
    r"§\|(?!\|)": "For an absolute value, write abs(x).",
    r"§[{\\]": "This looks like LaTeX. Write round brackets and no backslashes, as in exp(-x^2 / 2).",
}
_IN_STATEMENTS = {rf"^\s*({_NAME}\s*\([^~=<]*)§([^~=<]*?)\s*$": "Name the variable first, as in x ~ {0}{1}."}


def place_in(text: str, at: int, source: str, length: int = 1) -> Place:
    return Place(source, text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at), length)


def explain_character(text: str, at: int, source: str, formula: bool) -> InputError:
    return InputError(_habit(text, at, formula) or f"{text[at]!r} has no meaning here.", place_in(text, at, source))


def explain_token(token: Token, expected: set[str], text: str, start: int, source: str, formula: bool) -> InputError:
    """`expected` names the terminals that the parser could have taken. It began at `start`."""
    ended = token.type == "$END"
    at = len(text.rstrip()) if ended else token.start_pos or 0
    place = place_in(text, max(at - 1, 0), source) if ended else place_in(text, at, source, len(token))
    if not text[start:].strip():
        return InputError("Type a formula, such as exp(-x^2 / 2).", place)
    found, opened = "the text ends" if ended else f"'{token}' follows", _open_bracket(text, start, at)
    if opened is None and not ended and token != "}" and text[:at].rstrip().endswith("}") and "~" in text[:at]:
        return InputError(_after_the_end(text, at), place)
    if cause := _habit(text, at, formula) or _missing_part(token, expected, text, at, opened, found):
        return InputError(cause, place)
    if opened is not None and (text[opened] != "{" or ended):
        cause = f"This '{text[opened]}' is not closed: '{_CLOSERS[text[opened]]}' is needed, but {found}."
        return InputError(cause, place_in(text, opened, source))
    return InputError(_out_of_place(token, expected, found), place)


def _habit(text: str, at: int, formula: bool) -> str | None:
    marked = f"{text[max(at - _REACH, 0) : at]}§{text[at : at + _REACH]}"
    habits = _IN_A_FORMULA | _HABITS if formula else _HABITS | _IN_STATEMENTS
    matches = ((re.search(pattern, marked), advice) for pattern, advice in habits.items())
    return next((advice.format(*match.groups()) for match, advice in matches if match), None)


def _after_the_end(text: str, at: int) -> str:
    line = text.count("\n", 0, text.rindex("}", 0, at)) + 1
    if re.search(r"\blist\s*\(|\[[\s,\d]*\]\s+\w+\[|\bEND\b", text[at:]) and "~" not in text[at:]:
        return f"The model ends on line {line}, and data or initial values follow it. {_ELSEWHERE}"
    return f"The '}}' on line {line} ends the model, but more follows. Look for one '}}' too many above."


def _missing_part(token: Token, expected: set[str], text: str, at: int, opened: int | None, found: str) -> str | None:
    before = text[max(at - 80, 0) : at]
    if "NUMBER" in expected:
        return f"A number, a name or '(' is needed here, but {found}."
    if "TILDE" in expected:
        if stray := re.search(rf"(?<![\w.])[\d.]+ *({_NAME})\s*$", before):
            return f"An operator is missing before '{stray[1]}'. To multiply, write *."
        return f"'~' or '<-' is needed after the name on the left, but {found}."
    same_line = text[text.rfind("\n", 0, at) + 1 : at].strip()
    after_value = re.search(r"[\w.)\]]\s*$", before) and not expected & {"LBRACE", "IN", "MODEL"}
    if after_value and token.type in ("NAME", "NUMBER", "LPAR") and (same_line or opened is None):
        return f"An operator or a comma is missing before '{token}'. To multiply, write *."
    return None


def _out_of_place(token: Token, expected: set[str], found: str) -> str:
    if token in _CLOSERS.values():
        return f"This '{token}' closes nothing."
    if token == "=":
        return "To compare, write ==."
    if token == ",":
        return "',' is out of place. Statements need nothing between them, and decimals take a point."
    needed = {"LPAR": "'('", "LBRACE": "'{'", "IN": "'in'", "MODEL": "'model'"}
    wanted = " or ".join(text for kind, text in needed.items() if kind in expected and "TIMES" not in expected)
    return f"{wanted} is needed here, but {found}." if wanted else f"'{token}' is out of place."


def _open_bracket(text: str, start: int, end: int) -> int | None:
    opened: list[int] = []
    for at in range(start, end):
        if text[at] in _CLOSERS:
            opened.append(at)
        elif text[at] in ")]}" and opened:
            opened.pop()
    return opened[-1] if opened else None
