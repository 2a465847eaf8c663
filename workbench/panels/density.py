"""The density panel."""

from workbench.plots.panel import Panel


class DensityPanel(Panel):
    title = "Density"
