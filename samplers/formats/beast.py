"""The trace logs of BEAST 1 and BEAST 2."""

from samplers.formats.header import Header
from samplers.formats.layout import Format, Layout

BEAST = Format("BEAST", burn_in_percent=10)


def layout(header: Header) -> Layout | None:
    if header.separator != "\t" or header.names[0].lower() not in ("state", "sample"):
        return None
    signed = any("beast" in line.lower() for line in header.preamble)
    if not signed and not {"posterior", "joint", "likelihood", "prior"} & {name.lower() for name in header.names}:
        return None
    return Layout(BEAST, header.names, iteration=0)
