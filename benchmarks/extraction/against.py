"""CPU for a whole record, as a share of another checkout's: python -m benchmarks.extraction.against FOLDER

Each page goes to both in turn, so that a busy machine slows them alike. Compile both, or neither.
"""

import os
import pickle
import subprocess
import sys
from pathlib import Path

from benchmarks.extraction import gold
from benchmarks.extraction.manuals import MANUALS

ROUNDS = 3
TIMER = """
import pickle, sys, time, crawler
while page := pickle.load(sys.stdin.buffer):
    start = time.thread_time()
    crawler.extract(*page)
    print(time.thread_time() - start, flush=True)
"""


def timer_in(folder: Path) -> subprocess.Popen[bytes]:
    command, environment = [sys.executable, "-P", "-c", TIMER], os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def seconds(timer: subprocess.Popen[bytes], page: tuple[bytes | str, str | None] | None) -> float:
    pickle.dump(page, timer.stdin)
    timer.stdin.flush()
    return float(timer.stdout.readline() or 0)


def main() -> None:
    groups = {
        "gold pages": [sample.page() for source in gold.SETS for sample in gold.load(source, 10)],
        MANUALS[0].package: MANUALS[0].pages(Path("/"), 100),
    }
    with timer_in(Path(__file__).parents[2]) as ours, timer_in(Path(sys.argv[1]).resolve()) as theirs:
        for name, pages in groups.items():
            rounds = [
                [[seconds(timer, (page.body, page.url)) for timer in (ours, theirs)] for page in pages]
                for _ in range(ROUNDS)
            ]
            best = [[min(times) for times in zip(*tries, strict=True)] for tries in zip(*rounds, strict=True)]
            if best:
                own, other = map(sum, zip(*best, strict=True))
                print(
                    f"{name:24}{len(pages):4} pages {1000 * own / len(pages):6.1f} ms  ratio {own / other:.2f}"
                )
        for timer in (ours, theirs):
            seconds(timer, None)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main()
