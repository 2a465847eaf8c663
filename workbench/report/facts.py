"""What a report says about where its draws came from."""

from collections.abc import Iterable, Iterator, Sequence

from samplers.draws import Draws
from samplers.methods import METHODS
from samplers.project import Project
from samplers.saving import Work
from samplers.targets.target import describe
from workbench.scene import warm_up_of
from workbench.state.updates import Row, by_update
from workbench.wording import capitalised, counted

_MOST_LISTED = 8
_MOST_DATA = 600  # characters; longer data are only named


def title(work: Work) -> str:
    assert work.draws
    usual = "Monte Carlo report" if work.draws.independent else "MCMC report"
    return (work.project and work.project.lesson.title) or usual


def texts(project: Project) -> Iterator[tuple[str, str]]:
    """The target as it was typed, each part under a heading."""
    source = project.source
    function = f"{source.python}({', '.join(source.variables)})" if source.python else ""
    typed = {
        "Density": source.density,
        "Log density": source.log_density,
        "Full conditionals": source.conditionals,
        "Python log density": function,
        "Model": source.model,
    }
    yield from ((heading, text.strip("\n")) for heading, text in typed.items() if text.strip())
    for heading, parts in ("Data", source.data), ("Initial values", source.inits):
        shown = [
            text if len(text) <= _MOST_DATA else f"{each.name} ({len(text):,} characters, not shown)"
            for each in parts
            if (text := each.text.strip())
        ]
        if shown:
            yield heading, _listed(shown)


def settings(work: Work, kept: Draws, updates: Sequence[Row]) -> Iterator[tuple[str, str]]:
    assert work.draws
    burn_in = max(work.burn_in, warm_up_of(work.draws))
    if work.files:
        yield "Files", _listed(path.name for path in work.files.paths)
        yield "Format", capitalised(work.files.format)
    if work.project:
        given = work.project.settings
        name = next((each.sampler for each in work.checkpoints.values()), given.sampler)
        options = (f"{key} = {value}" for key, value in given.options.items())
        yield "Sampler", "; ".join([METHODS[name].title if name in METHODS else name, *options])
        if updates:
            yield "Updates", _listed(by_update(updates))
        yield "Seed", str(given.seed)
    counts = [f"{len(chain):,}" for chain in kept.chains]
    chains = counted(len(counts), "chain")
    alike = len(set(counts)) == 1
    yield "Kept draws", f"{chains} of {counts[0]}" if alike else f"{chains}: {_listed(counts, '; ')}"
    if burn_in or not kept.independent:
        yield "Burn-in", f"Up to iteration {burn_in:,}" if burn_in else "None"
    if (thin := work.view.thin * (work.project.settings.thin if work.project else 1)) > 1:
        yield "Thinning", f"One draw in {thin:,} is kept"
    samplings = {chain.number: chain.sampling for chain in kept.chains if chain.sampling}
    if any(each.acceptance not in (None, 1) for each in samplings.values()):
        yield "Acceptance", _listed((f"{each.acceptance or 0:.1%}" for each in samplings.values()), ", ")
    if starts := [f"Chain {number}: {describe(each.start)}" for number, each in samplings.items() if each.start]:
        yield "Starts", _listed(starts)
    if errors := [f"Chain {number}: {each.error}" for number, each in samplings.items() if each.error]:
        yield "Stopped early", _listed(errors)


def _listed(items: Iterable[str], separator: str = "\n") -> str:
    items = list(items)
    rest = len(items) - _MOST_LISTED
    return separator.join([*items[:_MOST_LISTED], f"and {rest:,} more"] if rest > 1 else items)
