"""The real window's frames, lateness, memory, edits and launch. It needs a display, such as Xvfb.

python tests/benchmarks/window.py [frames] [opening] [edits] [table] [python] [launch] [first-launch] [long]

`long` takes twenty minutes, and runs only if it is named.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))


def spread(name, seconds):
    ordered = sorted(1000 * each for each in seconds)
    median, high = ordered[len(ordered) // 2], ordered[int(0.99 * len(ordered))]
    print(f"  {name}: median {median:.1f} ms, 99% {high:.1f} ms, worst {ordered[-1]:.1f} ms (n = {len(ordered)})")


def in_window(script):
    """Launch the program as it is, and advance the generator `script(window)` once a frame."""
    from workbench import app

    show = app.Window.show

    def shown(window):
        show(window)
        steps = script(window)
        window.bench.framed.connect(lambda: next(steps, True) and window.leave())

    app.Window.show = shown
    app.launch()


def until(condition):
    while not condition():
        yield


def pause(seconds):
    end = time.monotonic() + seconds
    yield from until(lambda: time.monotonic() > end)


def moving(window):
    charts = window.trace.figure.charts
    return bool(charts) and not charts[0].message and any(map(len, window.bench.draws.chains))


def watched(window, steps):
    """A frame is one tick and the painting that it causes. Lateness is how far a tick is behind its time."""
    from PySide6.QtCore import QEvent

    frames, work, late, interval = [], [], [], window.timer.interval() / 1000

    def tick():
        began, spent = time.perf_counter(), time.thread_time()
        window.bench.tick()
        window.event(QEvent(QEvent.Type.UpdateRequest))
        frames.append(time.perf_counter() - began)
        work.append(time.thread_time() - spent)

    window.timer.timeout.disconnect()
    window.timer.timeout.connect(tick)
    first = last = time.perf_counter()
    for _ in steps:
        yield
        late.append(max(0, time.perf_counter() - last - interval))
        last = time.perf_counter()
    spread("frame", frames)
    spread("frame, CPU time alone", work)
    spread("lateness", late)
    print(f"  frames a second: {len(late) / (last - first):.0f}")


def load(window, source, **settings):
    from samplers.project import Project
    from samplers.running.settings import Settings

    window.runner.load(Project(source, Settings(seed=1, **settings)))
    yield from until(lambda: not window.runner.busy)


def frames(window):
    import psutil

    from samplers.targets.source import Source

    source, process, peak = Source("exp(-(x^2 - x*y + y^2))"), psutil.Process(), [0]
    yield from load(window, source, sampler="metropolis")
    yield from pause(3)
    idle = process.memory_info().rss

    def finished():
        peak[0] = max(peak[0], process.memory_info().rss)
        return not window.bench.growing

    began = time.monotonic()
    yield from load(window, source, sampler="metropolis", draws=10_000_000)
    yield from watched(window, until(finished))
    print(f"  ... while 4 x 10,000,000 draws were made, until {time.monotonic() - began:.1f} s")
    yield from watched(window, until(lambda: finished() and window.bench.settled))
    print(f"  ... while they were summarized, until {time.monotonic() - began:.1f} s")
    raw = sum(chain.values.nbytes for chain in window.bench.draws.chains)
    print(f"  MB: idle {idle / 1e6:.0f}, raw draws {raw / 1e6:.0f}, peak beyond idle {(peak[0] - idle) / 1e6:.0f}")


def opening(window):
    """The first example at full speed, through its dots and on to its image, restarted as by a slider."""
    yield from until(lambda: moving(window))
    window.runner.playback.set_pace(None)
    for draws in 1000, 10_000, 10**7:

        def restarts(draws=draws):
            for _ in range(4):
                window.runner.restart(draws=draws)
                yield from pause(0.6)

        print(f"  {draws:,} draws")
        yield from watched(window, restarts())


def edits(window):
    """From the edit until the trace shows a figure that was asked for with draws of the new run."""
    from samplers.project import example

    project = example("normal-2d")
    for pace in (project.lesson.pace, 0):
        window.runner.load(replace(project, lesson=replace(project.lesson, pace=pace)))
        yield from pause(2)
        waits = []
        for notch in range(100, 300, 8):
            old, began = window.runner.run, time.perf_counter()
            window.setup.target.sliders["rho"].slider.setValue(notch)
            yield from until(lambda old=old: window.bench.feed is not old and any(map(len, window.bench.draws.chains)))
            wanted = window.bench.draws.chains[0].lineage
            yield from until(lambda wanted=wanted: window.trace._asked[0][0][0][1] is wanted)
            figure = window.trace.figure
            yield from until(lambda figure=figure: window.trace.figure is not figure)
            waits.append(time.perf_counter() - began)
            yield from pause(0.2)
        spread(f"edit to draws, at pace {pace or 'full'}", waits)


def table(window):
    """Scrolling through 20,000 variables while they are being summarized."""
    import numpy as np

    from samplers.draws import Chain, Draws

    class Wide:
        finished, planned = True, None
        values = np.random.default_rng(1).normal(size=(4, 20_000, 1000))
        draws = Draws(tuple(f"b[{k}]" for k in range(20_000)), tuple(Chain(k, v) for k, v in enumerate(values, 1)))

        def snapshot(self):
            return self.draws

    def scrolling():
        bar = window.summary.table.verticalScrollBar()
        while not window.bench.settled:
            bar.setValue((bar.value() + 500) % (bar.maximum() + 1))
            yield

    yield from until(lambda: moving(window))
    window.bench.feed = Wide()
    window.bench.select(["b[0]", "b[1]"])
    yield
    yield from watched(window, scrolling())


def python(window):
    from samplers.targets.source import Source

    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "target.py")).write_text("def log_density(v):\n    return -(v @ v) / 2\n")
        yield from load(window, Source(python=f"{file}:log_density", variables=("x", "y")), draws=10**7)
    yield from pause(1)
    yield from watched(window, pause(5))


def long(window):
    """Memory, minute by minute, while the chains move at a steady pace. It should grow by the draws alone."""
    import psutil

    from samplers.targets.source import Source

    yield from load(window, Source("exp(-(x^2 - x*y + y^2))"), sampler="metropolis", draws=10**6)
    window.runner.playback.set_pace(200)
    for minute in range(1, 21):
        yield from pause(60)
        held, raw = psutil.Process().memory_info().rss, sum(each.values.nbytes for each in window.bench.draws.chains)
        print(f"  minute {minute}: {held / 1e6:.1f} MB, of which raw draws {raw / 1e6:.1f}", flush=True)


def launch(window):
    began = float(os.environ["BEGAN"])
    print(f"  window after {time.time() - began:.2f} s")
    yield from until(lambda: moving(window))
    print(f"  moving chains after {time.time() - began:.2f} s")


def warm(window):
    """Wait for the cache to be full, so that the compiler does not compete with what is measured."""
    import psutil

    yield from until(lambda: all(child.status() == "zombie" for child in psutil.Process().children()))


def main(names):
    for name in ["warm", *names]:
        with tempfile.TemporaryDirectory() as folder:
            cache = {"MCMC_WORKBENCH_CACHE": folder} if name == "first-launch" else {}
            environment = os.environ | cache | {"XDG_CONFIG_HOME": folder, "BEGAN": str(time.time())}
            print(f"{name} (load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores)", flush=True)
            command = [sys.executable, __file__, "--inside", name.removeprefix("first-")]
            subprocess.run(command, env=environment, check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--inside"]:
        in_window(globals()[sys.argv[2]])
    else:
        main(sys.argv[1:] or ["frames", "opening", "edits", "table", "python", "launch", "first-launch"])
