"""Effective draws per CPU second of the worst variable, and CPU time from launch to ESS 400, against JAGS.

Usage: versus_jags.py FOLDER [MODEL...]. FOLDER is `classic-bugs`, the classic examples as JAGS and NIMBLE ship them.
Needs Rscript with rjags and posterior. Both programs run 4 chains with 1,000 iterations of burn-in; JAGS is given the
better of its runs with and without the glm module.
"""

import json
import resource
import statistics
import subprocess
import sys
from pathlib import Path

MAIN = Path(__file__).parents[2] / "main.py"

# model, data and inits (without their endings); draws; monitors
SUITE = """
vol1/rats/rats rats-data rats-init 10000 alpha0 beta.c sigma tau.alpha tau.beta
vol1/pump/pump pump-data pump-init 10000 alpha beta theta
vol1/seeds/seeds seeds-data seeds-init 10000 alpha0 alpha1 alpha2 alpha12 sigma
vol1/salm/salm salm-data salm-init 10000 alpha beta gamma sigma
vol1/dyes/dyes dyes-data dyes-init 30000 theta sigma2.within sigma2.between f.between
vol1/equiv/equiv equiv-data equiv-init 10000 mu phi pi theta sigma
vol1/epil/epil2 epil-data epil-inits 2000 alpha0 alpha.Base alpha.Trt alpha.BT alpha.Age alpha.V4 sigma.b1
vol1/blocker/blocker blocker-data blocker-init 10000 d sigma delta.new
vol1/oxford/oxford oxford-data oxford-init 4000 alpha beta1 beta2 sigma
vol1/bones/bones bones-data bones-init 2000 theta
vol1/mice/mice mice-data mice-init 20000 beta r veh.control test.sub pos.control median
vol1/kidney/kidney kidney-data kidney-init 15000 alpha beta.age beta.sex r sigma
vol1/leuk/leuk leuk-data leuk-init 5000 beta
vol1/litters/litters litters-data litters-init 10000 mu theta
vol2/dugongs/dugongs dugongs-data dugongs-inits 10000 alpha beta gamma sigma U3
vol2/eyes/eyes2 eyes-data eyes-inits 10000 P lambda sigma
vol2/birats/birats2 birats-data birats-inits 10000 mu.beta sigma.beta r alpha0 tau.c
vol2/alli/alli alli-data alli-inits 5000 alpha gamma
vol2/biops/biops biops-data biops-inits 10000 p error
vol2/beetles/beetles-logit beetles-data beetles-inits 10000 alpha alpha.star beta
vol2/hearts/hearts hearts-data hearts-inits 10000 alpha delta theta beta p
vol2/orange/otree orange-data orange-inits 15000 mu sigma sigmaC
vol1/lsat/lsat lsat-data lsat-init 1000 alpha beta
other/dipper/dipper dipper-data - 2000 phi p
"""

JAGS = """
suppressMessages(library(rjags))
given <- commandArgs(TRUE)
if (given[4] == "glm") load.module("glm", quiet = TRUE)
values <- function(file) as.list(local({ source(file, local = TRUE); environment() }), all.names = FALSE)
data <- values(given[2]); data$file <- NULL
inits <- if (file.exists(given[3])) values(given[3]) else list(x = ifelse(col(data$y) > data$first, 1, NA))
inits$file <- NULL
model <- suppressWarnings(jags.model(given[1], data, inits, n.chains = 4, n.adapt = 500, quiet = TRUE))
update(model, 500, progress.bar = "none")
before <- sum(proc.time()[1:2])
draws <- coda.samples(model, given[-(1:5)], as.integer(given[5]), progress.bar = "none")
sampling <- sum(proc.time()[1:2]) - before
ess <- sapply(varnames(draws), function(name) posterior::ess_bulk(sapply(draws, function(chain) chain[, name])))
cat(min(ess, na.rm = TRUE) / sampling, before)
"""


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def ours(model, data, inits, draws, monitors):
    """(effective draws a second, all the other seconds of the process)"""
    command = [sys.executable, MAIN, "run", "--model", model, "--data", data, "--monitor", ",".join(monitors)]
    command += ["--inits", inits] * inits.exists()
    before = children_cpu()
    result = json.loads(subprocess.check_output([*command, "--draws", draws, "--seed", "1", "--json"]))
    ess = min(row["ess_bulk"] for row in result["variables"].values() if row["ess_bulk"])
    sampling = result["timing"]["sampling_cpu_s"]
    return ess / sampling, children_cpu() - before - sampling


def jags(model, data, inits, draws, monitors, module):
    command = ["Rscript", "-", model, data, inits, module, draws, *monitors]
    return tuple(map(float, subprocess.check_output(command, input=JAGS, text=True).split()[-2:]))


def to_400(speed, overhead):
    return overhead + 400 / speed


if __name__ == "__main__":
    ratios = []
    print(f"{'':14}{'ESS/s':>10}{'JAGS':>10}{'ratio':>8}{'s to 400':>10}{'JAGS':>7}{'ratio':>7}")
    for path, data, inits, draws, *monitors in map(str.split, SUITE.strip().splitlines()):
        model = Path(sys.argv[1], f"{path}.bug")
        if sys.argv[2:] and model.stem not in sys.argv[2:]:
            continue
        case = model, model.with_name(f"{data}.R"), model.with_name(f"{inits}.R"), draws, monitors
        speed, overhead = ours(*case)
        theirs = [jags(*case, module) for module in ("plain", "glm")]
        peer, wait, peer_wait = max(theirs)[0], to_400(speed, overhead), min(to_400(*each) for each in theirs)
        ratios.append((speed / peer, peer_wait / wait))
        rates = f"{speed:10,.0f}{peer:10,.0f}{speed / peer:8.1f}"
        print(f"{model.stem:14}{rates}{wait:10.2f}{peer_wait:7.2f}{peer_wait / wait:7.2f}", flush=True)
    for name, column in zip(("ESS/s", "launch to ESS 400"), zip(*ratios, strict=True), strict=True):
        print(f"{name}: geometric mean {statistics.geometric_mean(column):.2f}x, least {min(column):.2f}x")
