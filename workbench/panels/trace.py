"""The trace panel."""

from PySide6.QtCore import Signal

from workbench.plots.panel import Panel


class TracePanel(Panel):
    title = "Trace"
    burn_in_dragged = Signal(int)
