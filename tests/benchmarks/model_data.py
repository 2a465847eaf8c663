"""Time to read a million numbers in each format of model data, against `json.loads` on the same numbers."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from samplers.language.data import read_data


def texts(count):
    words = [f"{value:.6g}" for value in np.random.default_rng(1).normal(size=count)]
    gappy = ["NA" if n % 50 == 0 else word for n, word in enumerate(words)]

    def lines(mark, width, cells=gappy):
        return [mark.join(cells[n : n + width]) for n in range(0, count, width)]

    def names(mark, width, form="x{}"):
        return mark.join(form.format(n + 1) for n in range(width)) + "\n"

    body = ",\n".join(lines(", ", 10))
    yield "WinBUGS list", f"list(Y = structure(.Data = c({body}), .Dim = c({count // 10}, 10)))"
    yield "R dump", f"y <- c({body})"
    yield "R dump, integers", "y <- c(" + "1L, " * count + "1L)"
    yield "JSON", '{"y": [' + ",".join(words) + "]}"
    yield "JSON, pairs", '{"y": [[' + "],[".join(lines(",", 2, words)) + "]]}"
    yield "JSON, records", '[{"x":' + '},{"x":'.join(lines(',"y":', 2, words)) + "}]"
    for width in (1, 10, 10_000):
        yield f"table, {width} wide", names(" ", width, "x[,{}]") + "\n".join(lines(" ", width))
        yield f"CSV, {width} wide", names(",", width) + "\n".join(lines(",", width))
    yield "CSV, decimal commas", names(";", 10) + "\n".join(lines(";", 10)).replace(".", ",")


def timed(text):
    """CPU seconds, and the longest that another thread had to wait."""
    start, last, longest = time.process_time(), time.perf_counter(), 0.0
    job = ThreadPoolExecutor(1).submit(read_data, text, "data")
    while not job.done():
        time.sleep(0.002)
        now = time.perf_counter()
        last, longest = now, max(longest, now - last)
    job.result()
    return time.process_time() - start, longest


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    peer = json.dumps(np.random.default_rng(1).normal(size=count).round(6).tolist())
    start = time.process_time()
    json.loads(peer)
    unit = time.process_time() - start
    for name, text in texts(count):
        seconds, pause = timed(text)
        print(f"{name:22}{seconds:6.2f} s {seconds / unit:5.1f} x json.loads, longest pause {1000 * pause:4.0f} ms")
