"""Numbers as samplers, R, pandas and spreadsheets spell them."""

import re
import unicodedata
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from samplers.draws import Floats

if TYPE_CHECKING:
    import polars as pl

# The kinds of cell. A garbled one looks like a number but isn't; a statistic is text that names one, such as "Mean".
NUMBER, EMPTY, MISSING, TEXT, GARBLED, STATISTIC = range(6)

SPREADSHEET_ERROR = r"#(?:n/a|nv|(?:¡|¿)?[a-z/0]+[!?])"
_MISSING = rf"na|n/a|<na>|null|none|missing|[-.?]|[+-]?(?:nan\(\w*\)|1\.#(?:ind|qnan)0*)|{SPREADSHEET_ERROR}"
_WORDS = {"true": "1", "false": "0", "∞": "inf", "-∞": "-inf", "1.#inf": "inf", "-1.#inf": "-inf"}
_SPACES = r"[\s'’]"
_GARBLED = r"^\(?[+-]?\d+([.,\s]\d{3})*([.,]\d+)?(e[+-]?\d+)?\s?[-%)]?$"
_STATISTIC = (
    r"\b(mean|average|avg|median|sd|s\.d|std|st\.?dev|deviation|se|mcse|var|variance|min|minimum|max|maximum"
    r"|sum|total|count|quantile|quartile|percentile|ess|r-?hat)\b"
)
_EXPONENT = r"[ed][+\-−]?\d+"  # Fortran writes 1.5D-03
_LOOKS_NUMERIC = re.compile(
    rf"[+\-−]?(?:(?:\d+(?:[.,\s'’]\d+)*[.,]?|[.,]\d+)(?:{_EXPONENT})?|inf|infinity|nan)", re.IGNORECASE
)
_LOOKS_FAULTY = re.compile(rf"{_MISSING}|\(\d*[.,]\d+\)|\d*[.,]\d+-", re.IGNORECASE)


def is_number(cell: str) -> bool:
    return bool(_LOOKS_NUMERIC.fullmatch(unicodedata.normalize("NFKC", cell)))


def is_word(cell: str) -> bool:
    return bool(cell) and not is_number(cell) and not _LOOKS_FAULTY.fullmatch(cell)


class NumberReader:
    """Turns one file's cells into numbers. What a comma means is settled by the first cells that show it."""

    def __init__(self, separator: str) -> None:
        self._separator = separator
        self.decimal: str | None = None

    def read(self, cells: "pl.Series") -> tuple[Floats, NDArray[np.uint8]]:
        """Each cell's value, NaN if it has none, and its kind."""
        import polars as pl

        if self.decimal == ",":
            plain = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
            odd = plain.is_null() | cells.str.contains(".", literal=True)
        else:
            plain = cells.cast(pl.Float64, strict=False)
            odd = plain.is_null()
        values, kinds = plain.to_numpy(writable=True), np.zeros(len(cells), np.uint8)
        if odd.any():
            unusual = cells.filter(odd)
            if self.decimal is None and unusual.str.contains(r"\d,\d").any():
                self.decimal = self._decimal_mark(cells.str.strip_chars())
                if self.decimal == ",":
                    return self.read(cells)
            where = odd.arg_true().to_numpy()
            values[where], kinds[where] = self._read_unusual(unusual)
        return values, kinds

    def _decimal_mark(self, cells: "pl.Series") -> str | None:
        """1,234 could be either thing, but 0,234 and 1,23 and 1.234,5 could not."""
        shown = [mark for mark, other in (",.", ".,") if _shows_decimal_mark(cells, mark, other)]
        if not shown and self._separator == ";":
            return ","
        return shown[0] if len(shown) == 1 else None

    def _read_unusual(self, cells: "pl.Series") -> tuple[Floats, NDArray[np.uint8]]:
        import polars as pl

        if len(distinct := cells.unique()) < len(cells):  # most are repeats, of NA or of a label
            values, kinds = self._read_unusual(distinct)
            places = cells.replace_strict(distinct, pl.Series(np.arange(len(distinct)))).to_numpy()
            return values[places], kinds[places]
        cell, mark = pl.col("cell"), self.decimal or "."
        thousands = {".": rf"(?:,|{_SPACES})", ",": rf"(?:\.|{_SPACES})", None: _SPACES}[self.decimal]
        grouped = cell.str.contains(rf"^[+-]?[1-9]\d{{0,2}}({thousands}\d{{3}})+([{mark}]\d*)?$")
        tidied = cell.str.normalize("NFKC").str.strip_chars().str.strip_chars('"').str.to_lowercase()
        digits = pl.when(grouped).then(cell.str.replace_all(thousands, "")).otherwise(cell.replace(_WORDS))
        kind = (
            pl.when(pl.col("value").is_not_null())
            .then(NUMBER)
            .when(cell == "")
            .then(EMPTY)
            .when(cell.str.contains(f"^(?:{_MISSING})$"))
            .then(MISSING)
            .when(cell.str.contains(_GARBLED))
            .then(GARBLED)
            .when(cell.str.contains(_STATISTIC))
            .then(STATISTIC)
            .otherwise(TEXT)
        )
        table = (
            pl.LazyFrame({"cell": cells})
            .select(tidied.str.replace_all("[−–]", "-").str.replace(r"(\.\d*)d([+-]?\d+)$", "${1}e${2}"))
            .with_columns(value=digits.str.replace(mark, ".", literal=True).cast(pl.Float64, strict=False))
            .select("value", kind=kind.cast(pl.UInt8))
            .collect()
        )
        return table["value"].to_numpy(), table["kind"].to_numpy()


def _shows_decimal_mark(cells: "pl.Series", mark: str, other: str) -> bool:
    as_decimal = cells.str.contains(rf"^[+\-−]?[\d{other}\s'’]*[{mark}]\d+([eE][+\-−]?\d+)?$")
    as_thousands = cells.str.contains(rf"^[+\-−]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+$")
    return (as_decimal & ~as_thousands).any()
