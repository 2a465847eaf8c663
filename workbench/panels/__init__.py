"""The panels, one to a file. `TABS` lists those that share a dock, in order."""

from workbench.panels.density import DensityPanel
from workbench.panels.ess import EssPanel
from workbench.panels.intervals import IntervalsPanel
from workbench.panels.means import MeansPanel
from workbench.panels.ranks import RanksPanel
from workbench.panels.rhat import RhatPanel
from workbench.plots.panel import Panel

TABS: tuple[type[Panel], ...] = (DensityPanel, RanksPanel, MeansPanel, RhatPanel, EssPanel, IntervalsPanel)
