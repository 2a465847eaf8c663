"""What the verdict's buttons do."""

from samplers.diagnostics import Fix
from samplers.methods import METHODS
from samplers.running.run import DEFAULT_BURN_IN
from workbench.state.bench import Bench


def can_apply(bench: Bench, fix: Fix) -> bool:
    run = bench.runner.run
    if fix.action == "set-burn-in":
        return True
    if fix.action == "thin":  # it mends nothing, so it must not be the only button, as it would be for files
        return run is not None or not fix.amount
    if run is None or bench.runner.stale:
        return False
    if fix.action == "run-more":  # unless it has been pressed, and as many are still to come
        return (fix.amount or 0) > run.planned - min((walker.iteration for walker in run.walkers), default=0)
    return fix.action != "temper" or not METHODS["tempering"].objection(run.target)


def apply(bench: Bench, fix: Fix) -> None:
    runner, edits, amount = bench.runner, bench.edits, fix.amount or 0
    match fix.action:
        case "set-burn-in":
            bench.set_burn_in(amount)
        case "thin":
            bench.look(thin=bench.view.thin * amount or 1)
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
        case "tune":
            _tune(bench)
        case "temper":
            bench.set_burn_in(max(bench.view.burn_in, DEFAULT_BURN_IN))
            runner.set_sampler("tempering", {})
    if fix.action not in ("set-burn-in", "thin", "run-more"):
        bench.playback.play(True)


def undoing(bench: Bench) -> tuple[Fix, ...]:
    """The way back, when thinning has left too few draws to judge."""
    verdict = bench.statistics.verdict
    too_few = verdict is not None and verdict.status == "too-early" and bench.view.thin > 1
    return (Fix("thin", "Undo the thinning"),) * too_few


def _tune(bench: Bench) -> None:
    """Hand the step size to the sampler. If it had it already, give it longer."""
    assert bench.runner.run
    method, given = bench.runner.run.method, bench.runner.project.settings.options
    options = {name: value for name, value in given.items() if name != "width" and "~" not in str(value)}
    bench.set_burn_in(max(bench.view.burn_in * (2 if options == given else 1), DEFAULT_BURN_IN))
    bench.runner.set_sampler(method.name, options)
