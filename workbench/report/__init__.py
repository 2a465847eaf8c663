"""The report. `gather` does the slow work, on any thread; `compose` lays it out, on the GUI thread."""

from workbench.report.contents import Report, gather
from workbench.report.pages import compose

__all__ = ["Report", "compose", "gather"]
