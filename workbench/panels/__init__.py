"""The panels, one to a file. `TABS` lists those that share a dock, in order."""

from workbench.panels.density import DensityPanel
from workbench.plots.panel import Panel

TABS: tuple[type[Panel], ...] = (DensityPanel,)
