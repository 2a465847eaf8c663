"""Sorting a WinBUGS document, which has a model, its data, its inits and prose in one text, into its parts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from textwrap import dedent

from samplers.targets.source import Source, Text

_FOLDS = str.maketrans(dict.fromkeys("\xa0➔⬅⇨⇦", " "))
_MODEL = re.compile(
    r"^[ \t]*(?:(?:model\b(?: +[\w.]+)?[ \t]*;?(?:\s|#.*+)*+(?:\{|const\s|var\s))"
    r"|(?-i:data)\s*\{(?!\s*\")|(?-i:var) +[\w.]+ *[\[,;])",
    re.I | re.M,
)
_WORD = r"(?:(?P<data>data)|(?P<inits>init(?:s|ials?)?\d*))\b"
_CAPTION = re.compile(rf"^[ \t#]*(?:the +)?{_WORD}(?:(?!list *\()[^\n=<~\[{{]){{0,80}}(?:$|(?=list *\())", re.I | re.M)
_LIST = r"list *\("
_NEXT_LIST = re.compile(rf"(#.*)|\)[ \t]*(?=[\w: ]{{0,40}}(?<![\w.]){_LIST})")
_TABLE = r"(?:[\w.]+\[[\d, ]*\][ \t]*)+(?:#.*)?\n\s*(?:[-+.\d]|NA\b|[\w.]+\[[\d, ]*\][ \t]+[\w.]+\[)"
_VALUES = re.compile(
    rf"^[ \t]*(?:(?:[^\W\d][^\n=<~(#]{{0,80}}?)?(?P<list>(?<![\w.]){_LIST})|(?P<table>{_TABLE}))", re.M
)
_ROWS = re.compile(r"(?:(?:[-+.\d\s]++|NA\b|[eE](?=[-+\d])|#.*|[\w.]+\[[\d, ]*\])++$)*+(?:\s*END\b)?", re.M)
_OTHER_VALUES = re.compile(r'<-|\{\s*"|\d[ \t]*[,;\t][ \t]*-?\d')
_COMMENT = re.compile(r"#.*|/\*(?s:.*?)\*/")
_LEFT = re.compile(r"(?<![\w.])([\w.]+)\s*(?:\[[^~\n;{}]*?\])?\s*\)?\s*(~|<-)")


@dataclass(frozen=True)
class Parts:
    model: str = ""
    data: str = ""
    inits: str = ""

    def source(self) -> Source:
        data, inits = ((Text(name, text),) * bool(text) for name, text in (("data", self.data), ("inits", self.inits)))
        return Source(model=self.model, data=data, inits=inits)


def has_model(text: str) -> bool:
    return "~" in text and bool(_MODEL.search(text.translate(_FOLDS)))


def begins_with_values(text: str) -> bool:
    """Whether it is a list or a table, perhaps under a caption, with no statement anywhere."""
    return "~" not in text and bool(_VALUES.search(text[:2000].translate(_FOLDS)))


def sort_document(text: str, model: str = "") -> Parts:
    """Prose is kept, as comments. `model` is the one that the values are for, if the text has none of its own."""
    text = re.sub(r"\r\n?", "\n", text).translate(_FOLDS)
    text = _NEXT_LIST.sub(lambda found: found[1] or ")\n", text)  # so that each list begins a line
    found = _MODEL.search(text) if "~" in text else None
    cuts = _cuts(text, found.start() if found else None)
    pieces = [text[a:b] for a, b in pairwise([*cuts, len(text)])]
    lead, own = text[: cuts[0] if cuts else None], ""
    if found:
        own = _commented(lead) + _without_prose(pieces.pop(cuts.index(found.start())))
    elif "~" in _COMMENT.sub("", lead):
        own = lead
    elif lead.strip():
        pieces.insert(0, lead)
    data, inits = _sorted_values(pieces, own or model)
    return Parts(*(part.strip("\n").rstrip() for part in (own, data, inits)))


def _cuts(text: str, model: int | None) -> list[int]:
    """Where each piece begins: the model, a caption, a list or a table."""
    starts = {found.start() for pattern in (_CAPTION, _VALUES) for found in pattern.finditer(text)}
    begins = model or 0
    closed = model is not None and _closed(text[begins:], "{}")
    inside = range(begins, begins + _model_end(text[begins:]) if closed else _last_statement(text, begins))
    first = min((found.start() for found in _VALUES.finditer(text, 0, begins)), default=begins)
    cuts: list[int] = []
    skip = 0 if first < begins else begins  # above the model, a caption without values is only prose
    for at in sorted(starts | ({begins} if model is not None else set())):
        if at == model or (at not in inside and at >= skip):
            cuts.append(at)
            if re.match(rf"[^\n(]*{_LIST}\s*(?:[\w.]+ *= *)?{_LIST}", text[at : at + 300]):  # a list of lists is one
                skip = at + _closed(text[at:], "()")
    return cuts


def _last_statement(text: str, begins: int) -> int:
    """Of a model whose end no brace marks: the last sign of a statement before any values."""
    if "~" not in text:
        return 0
    values = _VALUES.search(text, begins)
    return max(text.rfind(sign, begins, values.start()) for sign in ("~", "<-", "}")) if values else len(text)


def _closed(text: str, brackets: str) -> int:
    """Just past the bracket that closes the first one, or 0."""
    depth = 0
    for found in re.finditer(rf"{_COMMENT.pattern}|[{brackets}]", text):
        depth += (found[0] == brackets[0]) - (found[0] == brackets[1])
        if depth <= 0 and found[0] == brackets[1]:
            return found.end()
    return 0


def _model_end(text: str) -> int:
    end = _closed(text, "{}")
    if end and re.match(r"(?:\s|#.*)*model\s*\{", text[end:]):  # that was JAGS's data block
        end += _closed(text[end:], "{}") or len(text) - end
    return end or len(text)


def _without_prose(model: str) -> str:
    """Statements after the last brace are a mistake, and must stay to be pointed out."""
    end = _model_end(model)
    rest = model[end:]
    return dedent(model if re.search(r"~|<-|\}", _COMMENT.sub("", rest)) else model[:end] + _commented(rest))


def _commented(prose: str) -> str:
    return re.sub(r"(?m)^[ \t]*(?=[^\s#])", "# ", prose)


def _sorted_values(pieces: list[str], model: str) -> tuple[str, str]:
    """A caption decides. Without one, the first values are data, and so is whatever does not look like inits."""
    texts, said, seen = {"data": "", "inits": ""}, "", False
    for piece in pieces:
        caption, values = _CAPTION.match(piece), _VALUES.match(piece)
        said = str(caption.lastgroup) if caption else said
        kind = said or ("inits" if (seen or texts["data"]) and values and _are_inits(piece, model) else "data")
        if values:
            texts[kind] += _values_only(piece, values)
            seen, said = True, said if said == "inits" else ""
        elif _OTHER_VALUES.search(rest := piece[caption.end() if caption else 0 :]):
            texts[kind] += rest
    return texts["data"], texts["inits"]


def _values_only(piece: str, opening: re.Match[str]) -> str:
    start = opening.start(str(opening.lastgroup))
    body = piece[start:]
    rows = _ROWS.match(body)
    end = (_closed(body, "()") if opening["list"] else rows and rows.end()) or len(body)
    goes_on = r"\s*(?:[,)]|[\w.]+ *=)" if opening["list"] else r"(?<!END)\s*(?:[-+.\d]|NA\b)"
    if re.compile(goes_on).match(body, end) or re.search(
        _LIST, _COMMENT.sub("", body[end:])
    ):  # a mistake, for the reader to point out
        end = len(body)
    return body[:end].rstrip() + "\n" + _commented(body[end:].strip()) + "\n"


def _are_inits(values: str, model: str) -> bool:
    return could_be_inits(re.findall(r"(?<![\w.])([^\W\d][\w.]*) *(?:=|\[)", _COMMENT.sub("", values)), model)


def could_be_inits(given: Iterable[str], model: str) -> bool:
    """Whether the names are of no constant, and of some parameter: a node on the left of a ~ that another needs."""
    model = _COMMENT.sub("", model)
    words, lefts = re.findall(r"[\w.]+", model), _LEFT.findall(model)
    names, drawn = set(given) & set(words), [name for name, sign in lefts if sign == "~"]
    parameters = {name for name in names if words.count(name) > drawn.count(name) > 0}
    return bool(parameters) and names <= {name for name, _ in lefts}
