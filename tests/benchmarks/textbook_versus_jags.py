"""Textbook-style models here, with and without inits, against JAGS. Usage: textbook_versus_jags.py [NAME...]

Each line gives the largest gap between the posterior means, in combined Monte Carlo standard errors, and the least
effective sample size per CPU second as a multiple of JAGS's. Set-up and burn-in count on both sides.
"""

import inspect
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from samplers import InputError, read_chains, sample, summarize
from tests.benchmarks.textbook import ecology, general, medicine, psychology

CASES = {
    name: case
    for module in (ecology, psychology, medicine, general)
    for name, case in inspect.getmembers(module, inspect.isfunction)
    if not name.startswith("_")
}
CHAINS, BURN_IN, DRAWS = 3, 1000, 2000


def r_dump(arrays):
    lines = []
    for name, value in arrays.items():
        array = np.asarray(value, float)
        values = ", ".join(map(repr, array.ravel("F").tolist())).replace("nan", "NA")
        shaped = f"structure(c({values}), .Dim = c{array.shape})" if array.ndim > 1 else f"c({values})"
        lines.append(f'"{name}" <- {shaped}\n')
    return "".join(lines)


def run_jags(case, folder):
    model, inits = case.model, case.inits if case.jags_inits is None else case.jags_inits
    for old, new in case.for_jags.items():
        model = model.replace(old, new)
    model = model.replace("};", "}")
    script = ['model in "model"', 'data in "data"', f"compile, nchains({CHAINS})"]
    for chain in range(1, CHAINS + 1):
        (folder / f"inits{chain}").write_text(
            f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {chain}\n' + r_dump(inits)
        )
        script.append(f'parameters in "inits{chain}", chain({chain})')
    script += ["initialize", f"update {BURN_IN}", *(f"monitor {name}" for name in case.monitor.split())]
    script += [f"update {DRAWS}", "coda *", "exit\n"]
    for name, text in {"model": model, "data": r_dump(case.data | case.jags_data), "run": "\n".join(script)}.items():
        (folder / name).write_text(text)
    began = os.times().children_user
    output = subprocess.run(["jags", "run"], cwd=folder, capture_output=True, text=True, check=False)
    if not (folder / "CODAindex.txt").exists():
        raise InputError(f"JAGS: {output.stderr}")
    return summarize(read_chains(folder / "CODAindex.txt").kept()), os.times().children_user - began


def run_here(case, inits):
    began = time.process_time()
    settings = {"chains": CHAINS, "burn_in": BURN_IN, "draws": DRAWS, "seed": 1, "monitor": case.monitor.split()}
    draws = sample(model=case.model, data=case.data, inits=inits, **settings)
    seconds = time.process_time() - began
    return summarize(draws), seconds


def compare(ours, theirs):
    (here, seconds), (jags, jags_seconds) = ours, theirs
    pairs = {name: (row, jags.variables[name]) for name, row in here.variables.items() if name in jags.variables}
    pairs = {name: (a, b) for name, (a, b) in pairs.items() if a.mcse_mean > 0 and b.mcse_mean > 0}
    gap, name = max((abs(a.mean - b.mean) / np.hypot(a.mcse_mean, b.mcse_mean), name) for name, (a, b) in pairs.items())
    ess, jags_ess = np.min([(a.ess_bulk, b.ess_bulk) for a, b in pairs.values()], axis=0)
    speed = f"ESS {ess:5.0f} in {seconds:4.1f} s, JAGS {jags_ess:5.0f} in {jags_seconds:4.1f} s"
    return f"gap {gap:4.1f} ({name:11}) {speed}: {ess / seconds / (jags_ess / jags_seconds):5.1f}x"


if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        case = CASES[name](np.random.default_rng(1))
        try:
            with tempfile.TemporaryDirectory() as scratch:
                theirs = run_jags(case, Path(scratch))
            for label, inits in {"no inits": [], **({"inits": [case.inits]} if case.inits else {})}.items():
                print(f"{name:23}{label:9}{compare(run_here(case, inits), theirs)}", flush=True)
        except InputError as error:
            print(f"{name:23}{error}", flush=True)
