"""CPU time against trafilatura, and how time and memory grow with the page."""

import gc
import multiprocessing
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from crawler.extraction import extract

SENTENCE = "The lock reopened on day {0}, three weeks after a barge struck its lower gate in thick fog."
SHAPES = {
    "article": f"<h2>Part {{0}}</h2><p>{SENTENCE} See <a href='/{{0}}'>the <b>report</b></a>.</p>" * 2,
    "Chinese": "<p>经过{0}天的抢修，港口船闸于本周一恢复通航。此前，一艘驳船在浓雾中撞上了下游闸门。</p>",
    "links": "<li><a href='/news/{0}.html'>Town council approves budget {0}</a></li>",
    "table": "<tr><td>{0}</td><td>Hinge</td><td>900</td></tr>",
    "one block": f"{SENTENCE} <i>a</i><br>",
}


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def compare_cpu(name: str, pages: list[tuple[bytes | str, str | None]]) -> None:
    """Each page is timed once, so no cache has seen it, and the two take turns, under the same load."""
    import trafilatura

    extract(f"<p>{SENTENCE}{SHAPES['Chinese'] * 9}")
    trafilatura.extract(f"<html><body><p>{SENTENCE}", with_metadata=True)
    gc.freeze()
    ours = peers = 0.0
    for html, url in pages:
        ours += cpu_seconds(partial(extract, html, url))
        peers += cpu_seconds(partial(trafilatura.extract, html, url=url, with_metadata=True))
    each = 1000 / len(pages)
    print(f"{name:24}{ours * each:6.1f} ms, trafilatura {peers * each:6.1f} ms, ratio {ours / peers:.2f}")


def large_page(shape: str, size: int) -> bytes:
    unit = SHAPES[shape]
    content = "".join(unit.format(number) for number in range(size // len(unit.format(9999).encode())))
    content = f"<table>{content}</table>" if shape == "table" else content
    return f"<title>Harbour</title><meta charset=utf-8><main><h1>Harbour</h1>{content}</main>".encode()


def measure(shape: str, size: int) -> tuple[float, float]:
    """CPU seconds and megabytes of added peak memory. For a process of its own, on Linux."""
    extract(large_page(shape, 5000), "https://example.org/")
    html = large_page(shape, size)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _peak_megabytes()
    seconds = cpu_seconds(partial(extract, html, "https://example.org/"))
    return seconds, _peak_megabytes() - before


def measure_apart(shape: str, size: int) -> tuple[float, float]:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(measure, (shape, size))


def _peak_megabytes() -> float:
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def report_scaling() -> None:
    for shape in SHAPES:
        (small, _), (large, memory) = measure_apart(shape, 200_000), measure_apart(shape, 2_000_000)
        print(
            f"{shape:10} 2 MB: {large:.2f} s, {memory:3.0f} MB; {large / small:4.1f} times as long as 200 kB"
        )
