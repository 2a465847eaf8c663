"""The kinds of finding, root causes first: the check that finds each, what it explains, and its words.

The sentences are filled by `wording.fill` from the fault's facts, and from `variables`, `worst` (the first of them),
`chains`, `start` and `end`.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from samplers.diagnostics import checks
from samplers.diagnostics.evidence import Evidence, Fault


class Words(NamedTuple):
    title: str
    message: str
    advice: str


class Kind(NamedTuple):
    name: str
    check: Callable[[Evidence], Iterator[Fault]]
    cases: Mapping[str, Words]
    explains: tuple[str, ...] = ()  # later kinds that are only its symptoms, in the same variables
    markov_only: bool = True
    explains_all: bool = False  # whatever later checks would find, in any variable


_LONGER = "No burn-in would help yet. Run longer; if it goes on, check that the target is a proper distribution."
_MODES = "Pooled estimates are wrong until the chains cross over. {ours:remedy}, or reparameterise."
_MORE = "Run about {more:,} more iterations a chain{seconds:time}"
_ABOVE = "π / (M g) was above 1, up to {worst_ratio:.3g}, at {count:point}, so these draws are wrong."
_WIDER = "Use an instrumental distribution that is centred on the target and has heavier tails."


def _running_off(towards: str, bound: str) -> Words:
    return Words(
        "Running off to infinity",
        "The chains are running off towards " + towards + " in {worst}, so the target cannot be a proper distribution "
        "there{variables:also}.",
        f"Look for a missing minus sign, or a missing bound such as ({bound}).",
    )


KINDS = (
    Kind(
        "non-finite",
        checks.non_finite,
        {
            "error": Words(
                "A chain failed",
                "{chains:Chains} stopped early, after {at:iteration}: {error}.",
                "The draws so far are kept. Mend the cause, and run again.",
            ),
            "density": Words(
                "The density is undefined in places",
                "The density was NaN, negative or infinite at {count:point} tried by {chains:chains}{point:at}.",
                "Such points were rejected. If they lie outside the support, multiply the density by a bound such as "
                "({name} > 0) or (0 < {name} < 1).",
            ),
            "draws": Words(
                "Some draws are not finite",
                "{worst} is NaN or infinite in {count:draw} of {chains:chains}, from iteration {start:,}"
                "{variables:also}.",
                "Look for an overflow, a division by zero or missing values.",
            ),
        },
        explains=("slow-mixing",),
        markov_only=False,
    ),
    Kind(
        "drift",
        checks.runaway,
        {
            "down": _running_off("minus infinity", "{worst} > 0"),
            "up": _running_off("plus infinity", "{worst} < 10"),
            "both": _running_off("both plus and minus infinity", "-10 < {worst} < 10"),
        },
        explains_all=True,
    ),
    Kind(
        "envelope",
        checks.envelope,
        {
            "uncovered": Words(
                "g does not cover the target",
                "The target has mass at {point:coordinates}, where g never proposes, so these draws are wrong.",
                "Choose an instrumental distribution that is positive wherever the target is.",
            ),
            "low": Words("The bound M is too low", _ABOVE, "An M of {values[M]:g} would cover the density."),
            "unbounded": Words("No bound M is enough", _ABOVE, "The ratio grows without limit: give g heavier tails."),
        },
        markov_only=False,
    ),
    Kind(
        "missed-mode",
        checks.missed_mode,
        {
            "found": Words(
                "The chains missed a mode",
                "Scouts found roughly {share:percent} of the mass around {values:coordinates}, "
                "where no chain has been.",
                "The estimates leave that mass out. Start a chain there to see it, and use tempering to weigh it.",
            )
        },
    ),
    Kind(
        "duplicate-chains",
        checks.duplicate_chains,
        {
            "same": Words(
                "Chains are copies",
                "{chains:Chains} make the very same draws, so R-hat and ESS look better than they are.",
                "Give each chain its own seed, and check that no file was opened twice.",
            )
        },
        markov_only=False,
    ),
    Kind(
        "heavy-weights",
        checks.heavy_weights,
        {
            "tail": Words(
                "A few weights dominate",
                "The weights have a heavy tail (Pareto k {k:.2f}, over 0.7) and one draw holds {largest:percent} of "
                "them, so the estimates jump and their errors are understated.",
                _WIDER,
            ),
            "few": Words(
                "A few weights dominate",
                "The {count:,} weighted draws are worth only {ess:,.0f} equal ones.",
                _WIDER,
            ),
            "none": Words(
                "The weights are unusable",
                "The weights of the {count:,} draws are all zero, or some are NaN or infinite.",
                "Check that the instrumental distribution covers the target.",
            ),
        },
        markov_only=False,
    ),
    Kind(
        "divergences",
        checks.divergences,
        {
            "some": Words(
                "Divergent transitions",
                "{count:,} of {total:,} transitions diverged, in {chains:chains}, so part of the target may be missed.",
                "See where they gather in the scatter. Reparameterise there, or aim for a higher acceptance rate "
                "(adapt_delta, in Stan).",
            )
        },
    ),
    Kind(
        "steps-too-small",
        checks.steps_too_small,
        {
            "rate": Words(
                "Steps are too small",
                "{chains:Chains} accepted {rate:percent} of proposals, where {low:.0%} to {high:.0%} suits this "
                "sampler, and so crept through {variables:names}.",
                "Widen the steps, or let them be tuned. Thinning would only hide it.",
            )
        },
        explains=("drift", "slow-mixing"),
    ),
    Kind(
        "steps-too-large",
        checks.steps_too_large,
        {
            "rate": Words(
                "Steps are too large",
                "{chains:Chains} accepted only {rate:percent} of proposals, where {low:.0%} to {high:.0%} suits this "
                "sampler, and so mostly stood still in {variables:names}.",
                "Narrow the steps, or let them be tuned.",
            )
        },
        explains=("stuck", "drift", "slow-mixing"),
    ),
    Kind(
        "stuck",
        checks.stuck,
        {
            "still": Words(
                "A chain is stuck",
                "{leader:Chains} has held {worst} at {value:.4g} since iteration {start:,}{others:too}"
                "{variables:also}.",
                "Restart from another point. If it sticks again, look at the target there, or take smaller steps.",
            ),
            "over": Words(
                "A chain was stuck",
                "{leader:Chains} held {worst} at {value:.4g} from iteration {start:,} to {end:,}, far longer than its "
                "other pauses{others:too}{variables:also}.",
                "The sampler has trouble at that point: look at the target there, or take smaller steps.",
            ),
        },
        explains=("slow-mixing",),
    ),
    Kind(
        "drift",
        checks.drift,
        {
            "transient": Words(
                "The start still shows",
                "In {chains:chains}, {variables:names} settled only by about iteration {end:,}.",
                "Leave out everything up to iteration {end:,} as burn-in.",
            ),
            "trend": Words(
                "Still drifting",
                "In {chains:chains}, the level of {variables:names} shifts during the run and has not settled.",
                _LONGER,
            ),
            "spread": Words(
                "Still drifting",
                "In {chains:chains}, the spread of {variables:names} changes during the run and has not settled.",
                _LONGER,
            ),
            "excursion": Words(
                "A wild excursion",
                "{chains:Chains} took {worst} far beyond all its other draws from iteration {start:,} to {end:,}, "
                "which distorts the mean and sd{variables:also}.",
                "Look at the target there. It may be a numerical fault, or a region that the chains seldom reach.",
            ),
            "wandering": Words(
                "Wandering without settling",
                "{variables:names} wandered like a random walk, with no level to return to.",
                "Either mixing is very slow, or there is no distribution to settle on, as with an improper target or "
                "incompatible conditionals. A much longer run tells which.",
            ),
        },
        explains=("slow-mixing",),
    ),
    Kind(
        "disagree",
        checks.disagree,
        {
            "location": Words("Chains disagree", "{worst} is {groups:groups}{variables:also}.", _MODES),
            "spread": Words(
                "Chains disagree in spread", "The sd of {worst} is {groups:groups}{variables:also}.", _MODES
            ),
        },
        explains=("slow-mixing",),
    ),
    Kind(
        "slow-mixing",
        checks.slow_mixing,
        {
            "slow": Words(
                "Mixing is slow",
                "The {count:,} draws of {worst} are worth only {ess:ess} independent ones{variables:also}.",
                _MORE + ". Thinning would not help.",
            ),
            "jumps": Words(
                "Jumps between modes are rare",
                "The chains seldom cross between the modes of {worst}, so {count:,} draws are worth only {ess:ess} "
                "independent ones.",
                _MORE + ", or try tempering. Narrower steps would not cross.",
            ),
            "short": Words(
                "Too few draws",
                "The {count:,} draws of {worst} mix well, but are worth only {ess:ess} independent ones"
                "{variables:also}.",
                _MORE + " to reach ESS 400.",
            ),
            "rhat": Words(
                "Mixing is slow",
                "R-hat of {worst} is still {rhat:.2f}, so its chains have yet to mix{variables:also}.",
                _MORE + ".",
            ),
        },
    ),
)
