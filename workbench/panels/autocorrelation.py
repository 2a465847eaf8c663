"""The autocorrelation panel."""

from workbench.plots.panel import Panel


class AutocorrelationPanel(Panel):
    title = "Autocorrelation"
