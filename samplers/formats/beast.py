"""The trace logs of BEAST 1 and BEAST 2."""

from samplers.formats.delimited.header import Header
from samplers.formats.layout import Format, Layout

BEAST = Format("BEAST", burn_in_percent=10)


def layout(header: Header) -> Layout | None:
    names = [name.lower() for name in header.names]
    signed = any("beast" in line.lower() for line in header.preamble)
    densities = {"posterior", "joint", "likelihood", "prior"}.intersection(names)
    needed = 1 if header.separator == "\t" else 3  # BEAST writes tabs, but a spreadsheet may have saved the log again
    if names[0] not in ("state", "sample") or not (signed or len(densities) >= needed):
        return None
    return Layout(BEAST, header.names, iteration=0)
