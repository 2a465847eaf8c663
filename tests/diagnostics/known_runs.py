"""Seeded runs whose health is known by construction. The verdict's tests and its benchmark share them."""

import numpy as np
from scipy import special
from scipy.signal import lfilter

from samplers.draws import Chain, Draws, Sampling


def draws_of(*variables, names=None, sampling=None, **options):
    """Each variable is a sequence of chains."""
    names = names or (("x",) if len(variables) == 1 else tuple(f"x[{i + 1}]" for i in range(len(variables))))
    rows = [np.array(chain, dtype=float) for chain in zip(*variables, strict=True)]
    chains = tuple(Chain(i + 1, values, sampling=sampling and sampling[i]) for i, values in enumerate(rows))
    return Draws(tuple(names), chains, **options)


def ar(rng, shape, phi=0.5):
    """Stationary from the first draw, with standard normal marginals."""
    noise = rng.normal(size=shape)
    noise[..., 1:] *= np.sqrt(1 - phi**2)
    return lfilter([1], [1, -phi], noise)


def metropolis(rng, shape, width, log_density=lambda x: -x * x / 2, starts=None):
    chains, length = shape
    steps, thresholds = rng.uniform(-width / 2, width / 2, shape), np.log(rng.random(shape))
    starts = rng.normal(size=chains) if starts is None else starts
    values = []
    for x, moves, limits in zip(map(float, starts), steps.tolist(), thresholds.tolist(), strict=True):
        values.append(row := [])
        for move, limit in zip(moves, limits, strict=True):
            x += move if limit < log_density(x + move) - log_density(x) else 0
            row.append(x)
    rates = (np.diff(values) != 0).mean(axis=1)
    return draws_of(values, sampling=[Sampling({}, length, 0.01, rate, length, (0.2, 0.4)) for rate in rates.tolist()])


def uniform(rng, shape, phi=0.5):
    return special.ndtr(ar(rng, shape, phi))


def counts(rng, shape):
    mean = rng.choice([0.2, 3, 40])
    return np.searchsorted(special.pdtr(np.arange(200), mean), uniform(rng, shape))


def rare(rng, shape):
    return uniform(rng, shape, rng.choice([0, 0.5])) < rng.choice([0.0005, 0.005, 0.02])


def cauchy(rng, shape):
    return np.tan(np.pi * (uniform(rng, shape) - 0.5))


def skewed(rng, shape):
    return np.exp(rng.choice([1, 3]) * ar(rng, shape))


def many(rng, shape):
    makers = (ar, counts, rare, cauchy, skewed)
    return draws_of(*(makers[i % len(makers)](rng, shape) for i in range(300)))


def stretched(shape, times):
    return shape[0], shape[1] * times


def changed(change):
    """A healthy run, then `change(x, time, rng)` in place, with time going from 0 to 1."""

    def make(rng, shape):
        x = ar(rng, shape, rng.uniform(0, 0.7))
        change(x, np.linspace(0, 1, shape[1]), rng)
        return draws_of(x)

    return make


def added(offset):
    return changed(lambda x, time, rng: np.add(x, offset(time, rng, np.arange(len(x))[:, None]), out=x))


def freeze(x, time, rng):
    start = int(len(time) * rng.uniform(0, 0.93))
    x[-1, start:] = x[-1, start]


def pause(x, time, rng):
    start = int(len(time) * rng.uniform(0.1, 0.6))
    x[0, start : start + len(time) // 5] = x[0, start]


def wild(x, time, rng):
    x[0, :8] += 10 ** rng.uniform(2, 6) * 0.4 ** np.arange(8)


def spoil(x, time, rng):
    x[0, rng.integers(len(time))] = rng.choice([np.nan, np.inf])


def copy(x, time, rng):
    x[-1] = x[0]


def widen(x, time, rng):
    x[0] *= rng.choice([0.3, 3])


HEALTHY = {
    "independent normal": lambda rng, shape: draws_of(rng.normal(size=shape)),
    "autocorrelated, 0.9": lambda rng, shape: draws_of(ar(rng, stretched(shape, 8), 0.9)),
    "antithetic": lambda rng, shape: draws_of(ar(rng, shape, -0.6)),
    "counts": lambda rng, shape: draws_of(counts(rng, shape)),
    "rare 0/1 events": lambda rng, shape: draws_of(rare(rng, shape)),
    "Cauchy tails": lambda rng, shape: draws_of(cauchy(rng, shape)),
    "log-normal": lambda rng, shape: draws_of(skewed(rng, shape)),
    "two modes, well mixed": lambda rng, shape: draws_of(ar(rng, shape) + 10 * (uniform(rng, shape) < 0.3)),
    "Metropolis, accepting 15-71%": lambda rng, shape: metropolis(rng, stretched(shape, 4), rng.choice([3, 10, 20])),
    "300 mixed variables": many,
}

FAULTY = {
    "separate modes": ("disagree", added(lambda time, rng, chain: 10 * (chain % 2))),
    "one chain off by 1 sd": ("disagree", added(lambda time, rng, chain: chain == 0)),
    "one chain 3 times as wide or narrow": ("disagree", changed(widen)),
    "frozen to the end": ("stuck", changed(freeze)),
    "frozen for a fifth": ("stuck", changed(pause)),
    "a start 5 sd out": ("drift", added(lambda time, rng, chain: 5 * np.exp(-time / rng.uniform(0.02, 0.1)))),
    "8 wild first draws": ("drift", changed(wild)),
    "a wild stretch in mid-run": (
        "drift",
        added(lambda time, rng, chain: 500 * (chain == 0) * (abs(time - 0.6) < 0.006)),
    ),
    "a trend of 2 sd": ("drift", added(lambda time, rng, chain: 2 * time)),
    "rising and falling": ("drift", added(lambda time, rng, chain: (6 * time - 3) * (-1) ** chain)),
    "random walk": ("drift disagree", lambda rng, shape: draws_of(rng.normal(size=shape).cumsum(axis=1))),
    "ESS of 10-50 a chain": (
        "slow-mixing",
        lambda rng, shape: draws_of(ar(rng, shape, 1 - 2 * rng.uniform(10, min(50, 200 / shape[0])) / shape[1])),
    ),
    "Metropolis, width 0.1": ("steps-too-small", lambda rng, shape: metropolis(rng, shape, 0.1)),
    "Metropolis, width 200": ("steps-too-large", lambda rng, shape: metropolis(rng, shape, 200)),
    "the same seed twice": ("duplicate-chains", changed(copy)),
    "one NaN or infinity": ("non-finite", changed(spoil)),
}

SHAPES = ((4, 1000), (2, 2500), (4, 5000), (8, 600), (3, 1501))
