"""RevBayes's logs, of one run or of several combined."""

from samplers.formats.delimited.header import Header
from samplers.formats.layout import Format, Layout

REVBAYES = Format("RevBayes", burn_in_percent=10)


def layout(header: Header) -> Layout | None:
    if header.names[0] != "Iteration" or not {"Posterior", "Likelihood", "Prior"} & set(header.names):
        return None
    if "chain" in map(str.lower, header.names):  # someone's own table, whose chains must be kept apart
        return None
    chain = header.names.index("Replicate_ID") if "Replicate_ID" in header.names else None
    return Layout(REVBAYES, tuple(name.replace("][", ",") for name in header.names), chain=chain, iteration=0)
