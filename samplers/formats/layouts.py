"""The table of text formats."""

from samplers.formats import beast, mrbayes, plain, revbayes, stan
from samplers.formats.delimited.header import Header
from samplers.formats.layout import Layout

LAYOUTS = (stan.layout, mrbayes.layout, beast.layout, revbayes.layout)


def layout_of(header: Header) -> Layout:
    """That of the first format that claims the file. What none claims is a plain table."""
    return next((found for layout in LAYOUTS if (found := layout(header))), None) or plain.layout(header)
