"""What the verdict's buttons do."""

from samplers.diagnostics import Fix
from samplers.methods import METHODS, read_options
from samplers.running.run import DEFAULT_BURN_IN
from workbench.state.bench import Bench

_AIMS = (0.95, 0.99, 0.999)  # acceptance rates for NUTS


def can_apply(bench: Bench, fix: Fix) -> bool:
    run = bench.runner.run
    if fix.action == "set-burn-in":
        return True
    if run is None or bench.runner.stale:
        return False
    if fix.action == "run-more":  # unless it has been pressed, and as many are still to come
        return (fix.amount or 0) > run.planned - min((walker.iteration for walker in run.walkers), default=0)
    if fix.action == "aim-higher":
        return _higher_aim(bench) is not None
    return fix.action != "temper" or not METHODS["tempering"].objection(run.target)


def label(bench: Bench, fix: Fix) -> str:
    """The verdict's own, unless the sampler's settings give a more exact one."""
    if fix.action == "aim-higher":
        return f"{fix.label} to {_higher_aim(bench)}"
    if fix.action == "tune" and _is_tuned(bench):
        return f"Tune longer: burn-in {_tuning_burn_in(bench):,}"
    return fix.label


def apply(bench: Bench, fix: Fix) -> None:
    runner, edits, amount = bench.runner, bench.edits, fix.amount or 0
    match fix.action:
        case "set-burn-in":
            bench.set_burn_in(amount)
        case "run-more":
            edits.run_more(amount)
        case "add-chains":
            edits.set_chain_count(len(bench.draws.chains) + amount)
        case "restart-chains":
            for number in fix.chains:
                edits.start_chain({}, number)
        case "start-chain":
            edits.start_chain(fix.values)
        case "set-bound":
            runner.restart(options={**runner.project.settings.options, **fix.values})
        case "aim-higher":
            runner.set_sampler("nuts", {"acceptance": _higher_aim(bench) or _AIMS[-1]})
        case "tune":
            assert runner.run
            bench.set_burn_in(_tuning_burn_in(bench))
            runner.set_sampler(runner.run.method.name, _without_step_size(bench))
        case "temper":
            bench.set_burn_in(max(bench.view.burn_in, DEFAULT_BURN_IN))
            runner.set_sampler("tempering", {})
    if fix.action not in ("set-burn-in", "run-more"):
        bench.playback.play(True)


def _higher_aim(bench: Bench) -> float | None:
    run = bench.runner.run
    if run is None or run.method.name != "nuts":
        return None
    aim = read_options(run.method, run.settings.options)["acceptance"]
    return next((higher for higher in _AIMS if higher > aim), None)


def _without_step_size(bench: Bench) -> dict[str, str | float]:
    """The options that hand the step size to the sampler."""
    given = bench.runner.project.settings.options
    return {name: value for name, value in given.items() if name != "width" and "~" not in str(value)}


def _is_tuned(bench: Bench) -> bool:
    return _without_step_size(bench) == bench.runner.project.settings.options


def _tuning_burn_in(bench: Bench) -> int:
    return max(bench.view.burn_in * (2 if _is_tuned(bench) else 1), DEFAULT_BURN_IN)
