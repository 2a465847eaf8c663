"""Proposals per CPU second of the independent samplers, and what a second thread gains."""

import time

from samplers.overrides import override
from samplers.project import example, examples
from samplers.running.run import Run


def finished(project, threads):
    with Run(project.source.target(), project.settings, threads=threads) as run:
        began = time.perf_counter()
        run.resume()
        run.wait()
        return run, time.perf_counter() - began


if __name__ == "__main__":
    for name, project in examples().items():
        if finished(override(project, draws=10), 1)[0].method.independent:
            run, _ = finished(override(project, draws=300_000), 1)
            proposals = sum(walker.tally.proposed or walker.iteration for walker in run.walkers)
            print(f"{name:24}{proposals / run.timing['sampling_cpu_s'] / 1e6:6.1f} M proposals/s")
    for name, draws in (("block", 5_000_000), ("hierarchical", 300_000)):
        project = override(example(name), draws=draws, seed=1)
        one, two = (min(finished(project, threads)[1] for _ in range(3)) for threads in (1, 2))
        print(f"{name:24}two threads are {one / two:.2f}x one")
