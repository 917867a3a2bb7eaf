"""One of the processes that `crawler worker` keeps alive. Its arguments are Scrapy's."""

import os
import signal
import sys
import threading

from crawler.cli import exit_after
from crawler.cli.crawl import run_site_spider


def stop_with_parent() -> None:
    """The supervisor holds the other end of standard input, so it closes however the supervisor ends."""
    os.read(0, 1)
    # A service manager may signal every process. Scrapy then changes its handler, and takes a second signal as "kill".
    if "kill" not in getattr(signal.getsignal(signal.SIGTERM), "__name__", ""):
        os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=stop_with_parent, daemon=True).start()
    exit_after(lambda: run_site_spider([*sys.argv[1:], "--set=SIFTNET_WORKER_STAYS=1"]))
