"""What goes into a report. No Qt object is made here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from samplers.diagnostics import COLUMNS, Statistics, Summarizer, Summary, doubt, is_judged, is_sampler_column
from samplers.draws import Draws
from samplers.formats.progress import Progress, stretch
from samplers.saving import Work
from workbench.panels.autocorrelation import AutocorrelationPanel
from workbench.panels.density import DensityPanel
from workbench.panels.ranks import RanksPanel
from workbench.panels.scatter import ScatterPanel
from workbench.panels.trace import TracePanel
from workbench.plots.figure import Figure
from workbench.plots.panel import Panel
from workbench.plots.plotter import Request
from workbench.report import facts
from workbench.scene import Scene, Truth
from workbench.state.updates import Row
from workbench.theme import LIGHT

WIDTH = 682  # pixels, at 96 to the inch: A4 less its margins

_MOST_ROWS = {True: 1000, False: 60}  # on pages, and in one image
_MOST_PLOTTED = {True: 12, False: 3}
_ACROSS = 3


class Plot(NamedTuple):
    panel: type[Panel]
    scene: Scene
    figure: Figure
    size: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    paged: bool
    texts: list[tuple[str, str]]
    settings: list[tuple[str, str]]
    summary: Summary
    rows: Mapping[str, Statistics]  # those that the table has room for
    notes: list[str]
    plots: list[list[Plot]]  # in groups that belong on one page
    plot_note: str
    chains: list[int]


def gather(
    work: Work,
    paged: bool,
    truth: Truth | None,
    progress: Progress,
    summary: Summary | None = None,
    updates: Sequence[Row] = (),
) -> Report:
    """`work` has draws. `summary` is that of its kept draws, if they have been summarised already."""
    assert work.draws
    kept = work.kept()
    summary = summary or summarized(kept, stretch(progress, 0, 0.6))
    listed = [name for name in summary.variables if is_judged(name)]
    doubtful = [name for name in listed if any(doubt(summary.variables[name], each.key) for each in COLUMNS)]
    faulty = [name for finding in summary.verdict.findings for name in finding.variables[:_ACROSS]]
    chosen = [name for name in work.view.selected if name in summary.variables]
    ranked = [*dict.fromkeys([*chosen[:_ACROSS], *faulty, *doubtful, *sorted(listed, key=_interest), *chosen])]
    in_table, plotted = set(ranked[: _MOST_ROWS[paged]]), ranked[: _MOST_PLOTTED[paged]]
    rows = {name: row for name, row in summary.variables.items() if name in in_table}
    if len(plotted) == len(ranked) and not chosen:
        plotted = sorted(rows, key=is_sampler_column)
    scene = Scene(work.view.shown(work.draws), work.burn_in, work.view.thin, truth=truth)
    scene = replace(scene, fit_burn_in=work.view.fit_burn_in, planned=_last(scene.draws))
    order = "the first that were selected, then those with problems, then single variables, then arrays"
    notes = [f"The table has {len(rows):,} of the {len(ranked):,} variables: {order}."] * (len(rows) < len(ranked))
    return Report(
        facts.title(work),
        paged,
        [*facts.texts(work.project)] if work.project else [],
        [*facts.settings(work, kept, updates)],
        summary,
        rows,
        [*notes, *_notes(summary, bool(doubtful))],
        [*_plots(scene, plotted, stretch(progress, 0.6, 1))],
        f"{len(plotted)} of the {len(ranked):,} variables are plotted: {order}." * (len(plotted) < len(ranked)),
        [chain.number for chain in kept.chains],
    )


def _interest(name: str) -> tuple[bool, bool]:
    return is_sampler_column(name), "[" in name


def summarized(kept: Draws, progress: Progress) -> Summary:
    summarizer = Summarizer(kept)
    for done, _ in enumerate(summarizer.work(), 1):
        progress(done / len(kept.names))
    return summarizer.summary()


def _last(draws: Draws) -> int | None:
    return max((chain.iteration(len(chain) - 1) for chain in draws.chains if len(chain)), default=None)


def _notes(summary: Summary, doubtful: bool) -> Iterator[str]:
    yield "MCSE is the Monte Carlo standard error of the mean, and ESS the effective sample size."
    if doubtful:
        yield "! marks a doubtful value."
    if summary.weights:
        yield f"The weights have an ESS of {summary.weights.ess:,.0f} and a Pareto k of {summary.weights.pareto_k:.2f}."
    yield from summary.notes


def _plots(scene: Scene, names: list[str], progress: Progress) -> Iterator[list[Plot]]:
    markov = not scene.draws.independent
    if len(names) > 1:
        yield [_plot(ScatterPanel, replace(scene, selected=tuple(names[:2])), (420, 290))]
    for start in range(0, len(names), _ACROSS):
        group = replace(scene, selected=tuple(names[start : start + _ACROSS]))
        heights: dict[type[Panel], int] = {TracePanel: 70 + 95 * max(len(group.selected), 2)} if markov else {}
        heights |= dict.fromkeys([DensityPanel, *[AutocorrelationPanel, RanksPanel] * markov], 170)
        plots = []
        for panel, height in heights.items():
            plots.append(_plot(panel, group, (WIDTH, height)))
            progress((start + len(group.selected) * len(plots) / len(heights)) / len(names))
        yield plots


def _plot(panel: type[Panel], scene: Scene, size: tuple[int, int]) -> Plot:
    plotter = panel.plotter()
    try:
        return Plot(panel, scene, plotter.figure(Request(scene, LIGHT, size, final=True)), size)
    finally:
        plotter.close()
