"""Metropolis steps per CPU second on typed 2-D densities, against R's mcmc::metrop. Needs Rscript and r-cran-mcmc."""

import subprocess

from samplers.running.run import Run
from samplers.running.settings import Settings
from samplers.targets.typed import typed_target

# name: (our density, R's log density of x and y)
TARGETS = {
    "correlated normal": ("exp(-(x^2 - 1.8*x*y + y^2) / 0.38)", "-(x^2 - 1.8*x*y + y^2) / 0.38"),
    "banana": ("exp(-x^2/2 - 2*(y - x^2)^2)", "-x^2/2 - 2*(y - x^2)^2"),
    "two modes": (
        "0.3*exp(-((x+2)^2 + y^2)/2) + 0.7*exp(-((x-2)^2 + y^2)/2)",
        "log(0.3*exp(-((x+2)^2 + y^2)/2) + 0.7*exp(-((x-2)^2 + y^2)/2))",
    ),
}
R = """
f <- function(p) {{ x <- p[1]; y <- p[2]; {} }}
cat(5e5 / min(replicate(3, sum(system.time(mcmc::metrop(f, c(0, 0), 5e5, scale = 1))[1:2]))))
"""


def ours(density):
    options = {"proposal": "normal", "width": 1}
    with Run(typed_target(density), Settings("metropolis", options, chains=(1,), draws=5_000_000, seed=1)) as run:
        run.resume()
        run.wait()
    return 5e6 / run.timing["sampling_cpu_s"]


if __name__ == "__main__":
    for name, (density, formula) in TARGETS.items():
        peer = float(subprocess.check_output(["Rscript", "-"], input=R.format(formula), text=True))
        speed = max(ours(density) for _ in range(3))
        print(f"{name:20}{speed / 1e6:6.1f} M steps/s; R {peer / 1e6:.2f}; {speed / peer:5.1f}x")
