"""From CSV to full summary, as whole processes, against pandas with arviz.summary. Needs pandas and arviz.

Usage: diagnostics_versus_arviz.py [CHAINS DRAWS VARIABLES]
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))

from samplers.formats import write_csv  # noqa: E402
from tests.diagnostics.known_runs import ar, draws_of  # noqa: E402

PEER = """
import sys, arviz, pandas
frame = pandas.read_csv(sys.argv[1])
chains = frame[".chain"].nunique()
values = frame.drop(columns=[".chain", ".iteration"]).to_numpy()
print(arviz.summary({"x": values.reshape(chains, -1, values.shape[1])}).to_json())
"""


def cpu_seconds(*arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(chains, draws, variables, phi, path):
    write_csv(draws_of(*ar(np.random.default_rng(1), (variables, chains, draws), phi)), path)
    ours, theirs = cpu_seconds(ROOT / "main.py", "diagnose", path, "--json"), cpu_seconds("-c", PEER, path)
    print(
        f"| {chains} x {draws:,} x {variables:,} | {phi} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f}x |",
        flush=True,
    )
    return theirs / ours


if __name__ == "__main__":
    shapes = [tuple(map(int, sys.argv[1:]))] if sys.argv[1:] else [(4, 200_000, 20), (4, 1000, 4000)]
    cpu_seconds("-c", "import arviz; from samplers.diagnostics import warm_up; warm_up()")  # both fill their caches
    print("| Draws | Lag-1 autocorrelation | Ours, CPU s | ArviZ, CPU s | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        ratios = [compare(*shape, phi, Path(folder, "draws.csv")) for shape in shapes for phi in (0.5, 0.995)]
    sys.exit(0 if min(ratios) >= 3 else 1)
