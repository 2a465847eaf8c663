"""The one table from which the menus, the toolbar's buttons, the shortcuts and their list are made."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from samplers.running.settings import new_seed
from workbench.window.looks import SYSTEM

if TYPE_CHECKING:
    from workbench.window.main import Window

NAME = "MCMC Workbench"


@dataclass(frozen=True)
class Command:
    key: str
    text: str
    shortcut: str
    tip: str
    do: Callable[["Window"], object]
    enabled: Callable[["Window"], object] = lambda window: True
    checked: Callable[["Window"], bool] | None = None
    icon: str = ""


def _has_run(window: "Window") -> bool:
    return window.runner.run is not None


def _unfinished(window: "Window") -> bool:
    return _has_run(window) and window.bench.growing


def _can_restart(window: "Window") -> bool:
    runner = window.runner
    return bool(runner.run or runner.valid or (runner.error and not runner.target_failed))


def _paced(window: "Window") -> int | None:
    return window.bench.playback.pace


def _has_model(window: "Window") -> bool:
    return bool(window.runner.project.source.model)


def _is_idle(window: "Window") -> bool:
    return window.bench.tasks.current is None


def _can_export(window: "Window", kept: bool) -> bool:
    bench = window.bench
    return bench.tasks.current is None and any(map(len, (bench.scene.kept if kept else bench.draws).chains))


def _theme(name: str, text: str) -> Command:
    return Command(name, text, "", "", lambda w: w.choose_theme(name), checked=lambda w: w.theme_name == name)


def _go(key: str, text: str, shortcut: str, do: Callable[["Window"], object]) -> Command:
    return Command(f"go-{key}", text, shortcut, "", do)


def _go_in_model(title: str, text: str, shortcut: str) -> Command:
    return Command(f"go-{title.lower()}", text, shortcut, "", lambda w: w.go_to_dock(title), _has_model)


# fmt: off
MENUS: dict[str, tuple[Command | None, ...]] = {  # None is a separator
    "&File": (
        Command("new", "&New target", "Ctrl+N", "Type a density of your own",
                lambda w: w.bench.replacement_wanted.emit(w.new_target)),
        Command("new-model", "New &BUGS model", "Ctrl+Shift+N", "Type or paste a WinBUGS or JAGS model",
                lambda w: w.model_pages.new()),
        Command("open", "&Open…", "Ctrl+O", "Open a project, chain files, or a model with its data",
                lambda w: w.filing.document.choose_files(), _is_idle),
        Command("save", "&Save", "Ctrl+S", "Save the project", lambda w: w.filing.document.save(), _is_idle),
        Command("save-as", "Sa&ve as…", "Ctrl+Shift+S", "Save the project under a new name, with or without draws",
                lambda w: w.filing.document.save_as(), _is_idle),
        None,
        Command("export", "&Export kept draws…", "Ctrl+E", "Write the draws that the plots count to a CSV file",
                lambda w: w.filing.exports.draws(everything=False), lambda w: _can_export(w, kept=True),
                icon="export"),
        Command("export-all", "Export &all draws…", "Ctrl+Shift+E", "Write every stored draw, burn-in included",
                lambda w: w.filing.exports.draws(everything=True), lambda w: _can_export(w, kept=False)),
        Command("export-summary", "Export the su&mmary…", "", "Write the table to a CSV file",
                lambda w: w.filing.exports.summary(), lambda w: _can_export(w, kept=True)),
        Command("report", "Export a repor&t…", "Ctrl+P", "Write the target, settings, verdict, table and plots",
                lambda w: w.filing.exports.report(), lambda w: _can_export(w, kept=True)),
        Command("copy-summary", "&Copy the summary", "Ctrl+Shift+C", "Copy the table, for a spreadsheet",
                lambda w: w.summary.table.copy(everything=True), lambda w: w.bench.statistics.rows),
        None,
        Command("quit", "&Quit", "Ctrl+Q", "", lambda w: w.close()),
    ),
    "&Run": (
        Command("play", "&Run", "F5", "Run or pause the chains",
                lambda w: w.bench.playback.play(not w.bench.playback.playing), _unfinished, icon="run"),
        Command("step", "&Step", "F6", "Let each chain make one move, and show how",
                lambda w: w.bench.edits.step(), _has_run, icon="step"),
        Command("more", "Run &more", "F7", "Double the number of draws",
                lambda w: w.bench.edits.run_more(), _has_run, icon="more"),
        Command("restart", "Res&tart", "Ctrl+R", "Begin again, from the same starts and seed",
                lambda w: w.runner.restart(), _can_restart, icon="restart"),
        Command("reseed", "Restart with a &new seed", "Ctrl+Shift+R", "",
                lambda w: w.runner.restart(seed=new_seed()), _has_run),
        None,
        Command("faster", "&Faster", "Ctrl+]", "", lambda w: w.toolbar.nudge_pace(1), _paced),
        Command("slower", "S&lower", "Ctrl+[", "", lambda w: w.toolbar.nudge_pace(-1), lambda w: _paced(w) != 1),
        Command("full-speed", "F&ull speed", "F8", "", lambda w: w.bench.playback.set_pace(None), _paced),
        None,
        Command("pin", "P&in this run", "Ctrl+K", "Keep this run's curves and efficiency beside the next run's",
                lambda w: w.bench.pin(not w.bench.comparison.pinned),
                lambda w: w.bench.comparison.pinned or w.bench.can_pin, lambda w: bool(w.bench.comparison.pinned)),
        Command("scout", "Look for missed m&odes", "Ctrl+M", "Send scouts after mass that the chains never reached",
                lambda w: w.bench.scout(), lambda w: w.bench.can_scout),
        None,
        Command("add-chain", "&Add a chain", "Ctrl+T", "Start one more chain, away from the others",
                lambda w: w.bench.edits.start_chain({}), _has_run),
        Command("remove-chains", "Remove all &chains", "", "Clear the way for starts of your own",
                lambda w: w.bench.edits.set_chain_count(0), lambda w: w.bench.draws.chains),
    ),
    "&View": (
        Command("fit-burn-in", "Zoom out to the &burn-in", "Ctrl+B", "",
                lambda w: w.bench.look(fit_burn_in=not w.bench.view.fit_burn_in),
                checked=lambda w: w.bench.view.fit_burn_in),
        Command("steps", "Draw the sampler's s&teps", "", "With Step or at a slow pace, and for independent draws",
                lambda w: w.bench.look(steps=not w.bench.view.steps), checked=lambda w: w.bench.view.steps),
        Command("reset-zoom", "Reset &zoom", "Ctrl+0", "", lambda w: w.reset_zoom()),
        None,
        _theme("light", "&Light theme"),
        _theme("dark", "&Dark theme"),
        _theme(SYSTEM, "Theme of the &system"),
        None,
        Command("reset-layout", "&Reset the layout", "", "Put every panel back", lambda w: w.layouts.reset()),
    ),
    "&Go": (
        _go("example", "&Example", "Ctrl+1", lambda w: w.go_to_section("Example")),
        _go("next", "Ne&xt example", "Ctrl+PgDown", lambda w: w.setup.lesson.turn(1)),
        _go("previous", "&Previous example", "Ctrl+PgUp", lambda w: w.setup.lesson.turn(-1)),
        _go("target", "&Target", "Ctrl+2", lambda w: w.go_to_section("Target")),
        _go("sampler", "&Sampler", "Ctrl+3", lambda w: w.go_to_section("Sampler")),
        _go("run", "&Draws and seed", "Ctrl+4", lambda w: w.go_to_section("Draws and seed")),
        _go("chains", "&Chains", "Ctrl+5", lambda w: w.docks["Chains"].go_to()),
        _go("verdict", "&Verdict", "Ctrl+6", lambda w: w.docks["Verdict"].go_to()),
        _go("summary", "S&ummary", "Ctrl+7", lambda w: w.docks["Summary"].go_to()),
        _go("burn-in", "&Burn-in", "Ctrl+8", lambda w: w.toolbar.go_to_burn_in()),
        _go("filter", "&Filter the variables", "Ctrl+F", lambda w: w.go_to_filter()),
        None,
        _go_in_model("Model", "&Model", "Ctrl+Shift+M"),
        _go_in_model("Data", "D&ata", "Ctrl+Shift+D"),
        _go_in_model("Inits", "&Inits", "Ctrl+Shift+I"),
        _go_in_model("Nodes", "&Nodes", "Ctrl+Shift+O"),
        Command("go-error", "The model's mista&ke", "F4", "", lambda w: w.model_pages.go_to_error(),
                lambda w: w.model_pages.faulty),
    ),
    "&Help": (
        Command("keys", "&Keys and mouse", "F1", "", lambda w: w.show_help()),
    ),
}
# fmt: on

COMMANDS = {command.key: command for commands in MENUS.values() for command in commands if command}

# Those that don't apply to another sampler's chains.
SAMPLING = (
    *(command.key for command in MENUS["&Run"] if command),
    "steps",
    "go-example",
    "go-next",
    "go-previous",
    "go-target",
    "go-sampler",
    "go-run",
)
