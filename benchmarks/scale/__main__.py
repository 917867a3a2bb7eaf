"""python -m benchmarks.scale PART. docs/benchmarks.md explains each part."""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.scale import broad, frontier, growth, servers, workers
from crawler.frontier.values import Plan


def time_help():
    def seconds():
        began = time.perf_counter()
        subprocess.run([Path(sys.executable).with_name("crawler"), "--help"], check=True, capture_output=True)
        return time.perf_counter() - began

    print(f"crawler --help: {statistics.median(seconds() for _ in range(15)):.2f} s, the median of 15")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True)

    def part(name, run, **options):
        own = parts.add_parser(name)
        own.set_defaults(run=run)
        for option, default in options.items():
            several = isinstance(default, list)
            kind = type(default[0] if several else default)
            flag = f"--{option.replace('_', '-')}"
            own.add_argument(flag, type=kind, nargs="+" if several else None, default=default)

    part("workers", workers.run, concurrencies=[2, 8], seconds=12.0)
    part("growth", growth.run, modes=["embedded", "servers"], sizes=[20_000, 200_000], html_every=1)
    part("servers", servers.run, folder=Path("/usr/share/doc/debian-handbook/html"))
    part("frontier", frontier.run, sizes=[10_000_000], error_rate=Plan.error_rate)
    part("broad", broad.run, hosts=3000, pages=15_000)
    part("help", time_help)
    arguments = vars(parser.parse_args())
    arguments.pop("run")(**arguments)


if __name__ == "__main__":
    main()
