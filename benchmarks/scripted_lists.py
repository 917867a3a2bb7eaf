"""Requests and CPU for each row of a scripted list, by default and with `--render always`.

python -m benchmarks.scripted_lists
"""

import json
import tempfile
from contextlib import closing, suppress
from time import sleep

import psutil

from tests.recipes.sites import asked, data, whole
from tests.support.project import Project
from tests.support.web import Site, page, prose

ROWS, SIZE = 60, 10
SCRIPT = """<div id="app"></div><button id="b">Load more</button><script>let k = 0;
(b.onclick = () => fetch("/rows?page=" + ++k).then(r => r.json()).then(d => app.insertAdjacentHTML("beforeend",
  d.rows.map(r => `<p><a href="/n/${r.id}">${r.title}</a></p>`).join(""))))()</script>"""


def rows(hit):
    first = (int(asked(hit)["page"]) - 1) * SIZE
    return data({"rows": [{"id": n, "title": prose(n, 1)} for n in range(first, min(first + SIZE, ROWS))]})


def measure(project, site, *flags):
    """The browser's processes are not the crawl's to wait for, so their CPU is sampled."""
    site.forget()
    crawl, seconds = project.start("crawl", site.url("/"), "--delay", 0, *flags), {}
    while crawl.is_running:
        with suppress(psutil.Error):
            root = psutil.Process(crawl.process.pid)
            for process in (root, *root.children(recursive=True)):
                seconds[process.pid] = sum(process.cpu_times()[:2])
        sleep(0.1)
    crawl.wait()
    found = sum("/n/" in record["url"] for record in project.records())
    return {
        "rows": found,
        "requests a row": round(site.fetched.total() / found, 2),
        "CPU ms a row": round(1000 * sum(seconds.values()) / found),
    }


def main():
    pages = {"/": whole(SCRIPT), "/rows*": rows, "/n/*": lambda hit: page(hit.path)}
    with closing(Site(pages)) as site, tempfile.TemporaryDirectory() as folder:
        learning, rendering = Project(f"{folder}/a"), Project(f"{folder}/b")
        print("first run     ", json.dumps(measure(learning, site)))
        print("second run    ", json.dumps(measure(learning, site)))
        print("render always ", json.dumps(measure(rendering, site, "--render", "always")))


if __name__ == "__main__":
    main()
