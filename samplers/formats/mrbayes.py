"""MrBayes's parameter files (.p)."""

from samplers.errors import InputError
from samplers.formats.delimited.header import Header
from samplers.formats.layout import Format, Layout

MRBAYES = Format("MrBayes", burn_in_percent=25)


def layout(header: Header) -> Layout | None:
    if not any(line.startswith("[ID:") for line in header.preamble):
        return None
    if header.names[0].lower() != "gen" or "lnl" not in {name.lower() for name in header.names}:
        raise InputError(f"{header.path} is one of MrBayes's reports, not a chain. Open the files that end in .p.")
    return Layout(MRBAYES, header.names, iteration=0, ends_every_line=True)
