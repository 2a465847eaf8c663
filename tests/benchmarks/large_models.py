"""Set-up time and memory of hierarchical regressions, at a usual size and at ten and a hundred times it."""

import resource
import subprocess
import sys
import time

import numpy as np

PRIORS = """
    for (g in 1:G) { a[g] ~ dnorm(mu.a, tau.a); b[g] ~ dnorm(mu.b, tau.b) }
    mu.a ~ dnorm(0, 1.0E-4); mu.b ~ dnorm(0, 1.0E-4); c ~ dnorm(0, 1.0E-4)
    tau.a ~ dgamma(0.01, 0.01); tau.b ~ dgamma(0.01, 0.01)"""
PREDICTOR = "a[group[i]] + b[group[i]] * (x[i] - mean(x[])) + c * z[i]"
MODELS = {
    "normal": f"for (i in 1:N) {{ y[i] ~ dnorm({PREDICTOR}, tau) }}; tau ~ dgamma(0.01, 0.01)",
    "logistic": f"for (i in 1:N) {{ logit(p[i]) <- {PREDICTOR}; y[i] ~ dbern(p[i]) }}",
}


def measure(kind, size, iterations):
    from samplers.running.run import Run
    from samplers.running.settings import Settings
    from samplers.targets.source import Source, Text

    generator, groups = np.random.default_rng(0), size // 100
    group, (x, z) = generator.integers(groups, size=size), generator.normal(size=(2, size))
    predictor = generator.normal(size=groups)[group] + generator.normal(1, 0.5, groups)[group] * x + z / 2
    y = predictor + generator.normal(size=size) if kind == "normal" else predictor > generator.logistic(size=size)
    table = "\n".join(
        f"{row[0]},{row[1]:.4f},{row[2]:.4f},{row[3]:.4f}" for row in zip(group + 1, x, z, y, strict=True)
    )
    data = Text("sizes", f"list(N = {size}, G = {groups})"), Text("table", f"group,x,z,y\n{table}\n")

    began = time.perf_counter()
    with Run(Source(model=MODELS[kind] + PRIORS, data=data).target(), Settings(seed=1)) as run:
        ready, memory = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        for _ in range(iterations):
            run.step()
        run.wait()
    each = run.timing["burn_in_cpu_s"] / (4 * iterations)
    print(f"{kind:9}{size:>10,} observations: ready in {ready:5.1f} s and {memory:.2f} GB; {each * 1e3:.2f} ms a sweep")


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1], int(sys.argv[2]), iterations=20)
    else:
        for kind in MODELS:
            for size in (10_000, 100_000, 1_000_000):
                subprocess.run([sys.executable, __file__, kind, str(size)], check=True)
