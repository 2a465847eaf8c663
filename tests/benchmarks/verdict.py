"""How often the verdict is right, on runs whose health is known. Usage: verdict.py [RUNS A ROW] [FIRST SEED]

A faulty run counts as right only if the first finding is of the right kind.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2]))

from samplers.diagnostics import summarize
from tests.diagnostics.known_runs import FAULTY, HEALTHY


def seeded(make, seed):
    rng = np.random.default_rng(seed)
    chains = int(rng.integers(2, 9))
    return make(rng, (chains, int(4000 * 6 ** rng.random()) // chains))


def tally(make, seeds):
    """The first finding's kind, or else the status, of each run."""
    verdicts = (summarize(seeded(make, seed)).verdict for seed in seeds)
    return Counter(verdict.findings[0].kind if verdict.findings else verdict.status for verdict in verdicts)


def table(rows, seeds):
    print("| Runs | Right verdict | Right | Otherwise |\n|---|---|---|---|")
    total = 0
    for name, (wanted, make) in rows.items():
        counts = tally(make, seeds)
        right = sum(counts.pop(kind, 0) for kind in wanted.split())
        others = ", ".join(f"{count} {kind}" for kind, count in counts.most_common())
        print(f"| {name} | {' or '.join(wanted.split())} | {right} of {len(seeds)} | {others} |", flush=True)
        total += right
    share = total / len(rows) / len(seeds)
    print(f"| **All** | | **{share:.1%}** | |\n")
    return share


if __name__ == "__main__":
    runs, first = (int(word) for word in [*sys.argv[1:], *["200", "50000"][len(sys.argv) - 1 :]])
    seeds = range(first, first + runs)
    faulty = table(FAULTY, seeds)
    healthy = table({name: ("no-problems-found", make) for name, make in HEALTHY.items()}, seeds)
    sys.exit(0 if faulty >= 0.98 and healthy >= 0.99 else 1)
