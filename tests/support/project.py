"""A user's folder and settings, in which the real commands run as processes."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

from crawler.api.crawl import Crawl
from crawler.config.settings import DEFAULTS, Config
from crawler.runs.backends import Backends


class Process:
    def __init__(self, command, folder, environment, log):
        self._log = log
        with log.open("wb") as stderr, log.with_suffix(".out").open("wb") as stdout:
            self.process = subprocess.Popen(
                command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )

    @property
    def stdout(self):
        return self._log.with_suffix(".out").read_text("utf-8")

    @property
    def stderr(self):
        return self._log.read_text("utf-8")

    @property
    def is_running(self):
        return self.process.poll() is None

    def send(self, number):
        self.process.send_signal(number)

    def wait(self, expect=0, seconds=180, tracebacks=False):
        try:
            status = self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"still running after {seconds} s:\n{self.stderr[-3000:]}") from None
        assert status == expect, f"exit status {status}:\n{self.stderr[-3000:]}"
        assert tracebacks or "Traceback" not in self.stderr, self.stderr[-3000:]
        return self

    def kill(self):
        with suppress(ProcessLookupError):
            self.send(signal.SIGKILL)
        self.process.wait()


class Project:
    """`settings` reach the commands as environment variables."""

    def __init__(self, folder, **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.settings = {"CRAWLER_DATA": str(self.folder / "crawl-data"), **settings}
        self._processes = []

    def start(self, *arguments, module="crawler", **settings):
        return self._start([sys.executable, "-m", module, *arguments], settings)

    def start_script(self, script, *arguments, **settings):
        """A shell script, with this environment's `crawler` on its PATH."""
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        return self._start(["sh", script, *arguments], {"PATH": path, **settings})

    def _start(self, command, settings):
        unset = {*DEFAULTS, "SCRAPY_SETTINGS_MODULE", "SEARCH_URL", "PYTHONDONTWRITEBYTECODE"}
        environment = {
            k: v for k, v in os.environ.items() if k not in unset and not k.lower().endswith("_proxy")
        }
        environment |= {name: str(value) for name, value in (self.settings | settings).items()}
        log = self.folder / f"process-{len(self._processes)}.log"
        self._processes.append(Process(list(map(str, command)), self.folder, environment, log))
        return self._processes[-1]

    def run(self, *arguments, expect=0, **settings):
        return self.start(*arguments, **settings).wait(expect)

    def start_crawl(self, *seeds, flags=(), spider="site", **options):
        """`scrapy crawl site`. With seeds, `delay` is 0 unless it is given."""
        options = ({"seeds": " ".join(seeds), "delay": 0} if seeds else {}) | options
        arguments = [part for name, value in options.items() for part in ("-a", f"{name}={value}")]
        has_project = (self.folder / "scrapy.cfg").exists()
        settings = {} if has_project else {"SCRAPY_SETTINGS_MODULE": "crawler.settings"}
        return self.start("crawl", spider, *arguments, *flags, module="scrapy", **settings)

    def crawl(self, *seeds, expect=0, **options):
        return self.start_crawl(*seeds, **options).wait(expect)

    def backends(self):
        return Backends(Config(dict.fromkeys(("REDIS_URL", "MONGO_URI")) | self.settings))

    def open(self, crawl="default"):
        return Crawl(self.backends(), crawl)

    def records(self, crawl="default", **filters):
        with self.open(crawl) as opened:
            return list(opened.pages(**filters))

    def pages(self, crawl="default", **filters):
        """Records by path and query. None may be stored twice."""
        records = self.records(crawl, **filters)
        pages = {urlsplit(r["url"])._replace(scheme="", netloc="").geturl(): r for r in records}
        assert len(pages) == len(records)
        return pages

    def status(self, crawl="default"):
        with closing(self.backends()) as backends:
            return Crawl(backends, crawl).status()

    def why(self, url, crawl="default"):
        with self.open(crawl) as opened:
            return opened.why(url)

    def read_jsonl(self, name):
        return [json.loads(line) for line in (self.folder / name).read_text("utf-8").splitlines()]

    def close(self):
        for process in self._processes:
            process.kill()
