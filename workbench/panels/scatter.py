"""The scatter panel."""

from PySide6.QtCore import Signal

from workbench.plots.panel import Panel


class ScatterPanel(Panel):
    title = "Scatter"
    start_requested = Signal(dict)
    start_moved = Signal(int, dict)
