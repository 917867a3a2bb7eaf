"""`crawler worker`: keeps N worker processes alive, each serving every crawl."""

import signal
import subprocess
import sys
import time
from typing import Annotated

import typer

from crawler.cli.shared import LogLevel, Settings, scrapy_flags

_DRAIN_SECONDS = 60.0
_STEADY_SECONDS = 30.0


def worker(
    processes: Annotated[
        int, typer.Option(min=1, max=256, metavar="N", help="How many worker processes.")
    ] = 1,
    crawl: Annotated[str | None, typer.Option(metavar="NAME", help="Serve only this crawl.")] = None,
    settings: Settings = None,
    log_level: LogLevel = None,
) -> None:
    """Serve every crawl until stopped. SIGTERM or Ctrl-C lets the pages in hand finish."""
    flags = scrapy_flags(settings, log_level)
    raise typer.Exit(run_workers(processes, *flags, *(["-a", f"crawl={crawl}"] if crawl else [])))


def run_workers(processes: int, *flags: str) -> int:
    """Keeps them alive until SIGTERM or Ctrl-C, and returns the exit status."""
    command = [sys.executable, "-P", "-m", "crawler.cli.worker_process", *flags]
    stops: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda number, _: stops.append(number))

    def start() -> tuple[subprocess.Popen[bytes], float]:
        # A session of its own, so that Ctrl-C reaches a child once, through the supervisor.
        return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True), time.monotonic()

    children = [start() for _ in range(processes)]
    replaced, status = False, 0
    while not stops and not status:
        time.sleep(0.2)
        for position, (process, started) in enumerate(children):
            if (code := process.poll()) is None:
                continue
            age = time.monotonic() - started
            # Bad settings or an unreachable server at the start; later on, a server may be only restarting.
            if code in (1, 2) and age < _STEADY_SECONDS and not replaced:
                status = code
            elif age > 1:
                print(f"Worker {process.pid} ended with status {code}; starting another.", file=sys.stderr)
                _hang_up(process)
                children[position], replaced = start(), True
    for process, _ in children:
        _hang_up(process)
    deadline = time.monotonic() + _DRAIN_SECONDS
    while (
        any(process.poll() is None for process, _ in children)
        and len(stops) < 2
        and time.monotonic() < deadline
    ):
        time.sleep(0.05)
    for process, _ in children:
        process.kill()
        process.wait()
    return status


def _hang_up(process: subprocess.Popen[bytes]) -> None:
    if process.stdin:
        process.stdin.close()
