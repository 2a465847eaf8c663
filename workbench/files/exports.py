"""What leaves the window: draws, the summary, pictures of panels, and the report."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtWidgets import QApplication, QMenu

from samplers.diagnostics import ALL_COLUMNS, Summary
from samplers.draws import Draws
from samplers.formats import write_csv, write_summary_csv
from samplers.formats.atomic import replacing
from samplers.formats.progress import Progress
from workbench.files.dialogs import Dialogs
from workbench.pictures import Picture
from workbench.plots.panel import Panel
from workbench.state.bench import Bench
from workbench.state.saving import as_shown
from workbench.wording import counted

_CSV = ("CSV (*.csv)",)
_PNG, _SVG, _PDF = "PNG image (*.png)", "SVG drawing (*.svg)", "PDF document (*.pdf)"


class Exports:
    """Each export is of the draws as they are when its file has been named."""

    def __init__(self, bench: Bench, dialogs: Dialogs, file_name: Callable[[str], str]) -> None:
        self._bench, self._dialogs, self._file_name = bench, dialogs, file_name

    def draws(self, everything: bool) -> None:
        title = "Export all draws" if everything else "Export kept draws"
        self._choose(title, "draws", _CSV, lambda path: self._write_draws(path, everything))

    def summary(self) -> None:
        self._choose("Export the summary", "summary", _CSV, self._write_summary)

    def report(self) -> None:
        self._choose("Export a report", "report", (_PDF, _PNG, _SVG), self._write_report)

    def picture(self, panel: Panel) -> None:
        name = panel.title.lower().replace(" ", "-")
        self._choose("Export a plot", name, (_PNG, _SVG, _PDF), lambda path: self._write(path, self._picture(panel)))

    def copy(self, panel: Panel) -> None:
        QApplication.clipboard().setImage(self._picture(panel).image())
        self._bench.announced.emit(f"Copied the plot: {panel.title}.", False)

    def offer_on(self, panel: Panel) -> None:
        """By the right mouse button."""
        menu = QMenu(panel)
        menu.addAction("&Copy this plot", partial(self.copy, panel))
        export = menu.addAction("&Export this plot…", partial(self.picture, panel))

        def pop_up(at: QPoint) -> None:
            export.setEnabled(self._bench.tasks.current is None)
            menu.popup(panel.canvas.mapToGlobal(at))

        panel.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        panel.canvas.customContextMenuRequested.connect(pop_up)

    def _choose(self, title: str, name: str, kinds: tuple[str, ...], write: Callable[[Path], None]) -> None:
        def chosen(path: Path, kind: str) -> None:
            opened = self._bench.files.paths if self._bench.files else ()
            if path.exists() and any(each.exists() and path.samefile(each) for each in opened):
                self._dialogs.tell(f"{path.name} is one of the open chain files. Choose another name.")
            else:
                write(path)

        self._dialogs.choose_name(title, self._file_name(name), kinds, chosen)

    def _write_draws(self, path: Path, everything: bool) -> None:
        bench = self._bench
        draws = bench.draws if everything else bench.scene.kept
        chains = counted(len(draws.chains), "chain")
        hidden = "" if everything or not bench.view.hidden else " Hidden chains were left out."
        outcome = f"Wrote {sum(map(len, draws.chains)):,} draws of {chains} to {path.name}.{hidden}"
        self._begin(path, partial(write_csv, draws, path), outcome)

    def _write_summary(self, path: Path) -> None:
        self._begin(path, partial(_write_summary, self._bench.scene.kept, self._final_summary(), path))

    def _write_report(self, path: Path) -> None:
        from workbench.report import compose, gather

        work, truth, paged = as_shown(self._bench), self._bench.scene.truth, path.suffix.lower() == ".pdf"
        summary, updates = self._final_summary(), self._bench.updates.rows or ()
        self._bench.tasks.begin(
            f"Drawing {path.name}",
            lambda progress: gather(work(), paged, truth, progress, summary, updates),
            lambda report: self._write(path, compose(report)),
        )

    def _final_summary(self) -> Summary | None:
        bench = self._bench
        return bench.statistics.summary if bench.settled and not (bench.growing or bench.view.hidden) else None

    def _picture(self, panel: Panel) -> Picture:
        """At the size, and with the zoom, that it has on screen; larger, if that is too small to read."""
        size, scene = panel.size().expandedTo(panel.sizeHint()), self._bench.scene
        page = QRectF(0, 0, size.width(), size.height())
        return Picture(panel.title, size, [lambda painter: panel.paint_onto(painter, page, scene)])

    def _write(self, path: Path, picture: Picture) -> None:
        self._begin(path, partial(_write_bytes, picture.encoded(path.suffix), path))

    def _begin(self, path: Path, job: Callable[[Progress], None], outcome: str = "") -> None:
        announce = partial(self._bench.announced.emit, outcome or f"Wrote {path.name}.", False)
        self._bench.tasks.begin(f"Writing {path.name}", job, lambda _: announce(), writes=True)


def _write_summary(kept: Draws, summary: Summary | None, path: Path, progress: Progress) -> None:
    from workbench.report.contents import summarized

    rows = (summary or summarized(kept, progress)).variables
    write_summary_csv([*rows], {key: [getattr(row, key) for row in rows.values()] for key, _, _ in ALL_COLUMNS}, path)


def _write_bytes(content: bytes, path: Path, progress: Progress) -> None:
    with replacing(path) as file:
        file.write(content)
