"""The process behind `crawler.crawl`. The first line of its standard input holds its arguments and settings."""

import json
import sys
import threading

from crawler.cli import exit_after
from crawler.cli.crawl import run_site_spider
from crawler.cli.worker_process import stop_with_parent

if __name__ == "__main__":
    order = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=stop_with_parent, daemon=True).start()
    flags = [f"--set={name}={value}" for name, value in order["settings"].items()]
    exit_after(lambda: run_site_spider([*flags, "-a", f"_json={json.dumps(order['arguments'])}"]))
