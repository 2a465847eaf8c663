"""Export and open CSV, against pandas. Usage: python tests/benchmarks/chain_files.py [CHAINS DRAWS COLUMNS]

Needs pandas. Each job has a process of its own, so that its peak memory is its own.
"""

import multiprocessing
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import polars  # noqa: F401  (imported before the clock starts, as pandas is)
import psutil

from samplers.draws import Chain, Draws
from samplers.formats import read_chains, write_csv


def prepared(job, path, shape):
    if job == "open":
        return lambda: read_chains([path])
    if job == "pandas open":
        return lambda: pd.read_csv(path)
    chains, rows, columns = shape
    values = np.random.default_rng(1).normal(size=(chains, columns, rows))
    names = tuple(f"theta[{column + 1}]" for column in range(columns))
    if job == "export":
        return lambda: write_csv(Draws(names, tuple(Chain(n, own) for n, own in enumerate(values, 1))), path)
    frame = pd.DataFrame(np.concatenate(values, axis=1).T, columns=names)
    frame.insert(0, ".iteration", np.tile(np.arange(1, rows + 1), chains))
    frame.insert(0, ".chain", np.repeat(np.arange(1, chains + 1), rows))
    return lambda: frame.to_csv(path.with_name("pandas.csv"), index=False)


def measure(job, path, shape):
    """CPU and wall seconds, the peak of added memory, and the longest that another thread was kept waiting."""
    worker, process = threading.Thread(target=prepared(job, path, shape)), psutil.Process()
    idle = peak = process.memory_info().rss
    cpu, own, start, wait = time.process_time(), time.thread_time(), time.perf_counter(), 0.0
    worker.start()
    while worker.is_alive():
        before = time.perf_counter()
        time.sleep(0.005)
        wait, peak = max(wait, time.perf_counter() - before - 0.005), max(peak, process.memory_info().rss)
    return time.process_time() - cpu - (time.thread_time() - own), time.perf_counter() - start, peak - idle, wait


def compare(shape):
    print(" x ".join(f"{size:,}" for size in shape))
    with tempfile.TemporaryDirectory() as folder, multiprocessing.get_context("spawn").Pool(1, None, (), 1) as pool:
        for ours in ("export", "open"):
            seconds = []
            for job in (ours, f"pandas {ours}"):
                cpu, wall, memory, wait = pool.apply(measure, (job, Path(folder, "draws.csv"), shape))
                added = memory / (8 * np.prod(shape))
                print(
                    f"  {job:14} {cpu:6.2f} s CPU {wall:6.2f} s wall {added:5.2f}x raw memory {wait * 1e3:5.0f} ms wait"
                )
                seconds.append(cpu)
            print(f"  {ours}: {seconds[1] / seconds[0]:.1f}x pandas's speed")


if __name__ == "__main__":
    for shape in [tuple(map(int, sys.argv[1:]))] if sys.argv[1:] else [(4, 1_000_000, 10), (4, 1_000, 20_000)]:
        compare(shape)
