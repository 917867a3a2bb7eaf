import shutil
import subprocess
from itertools import pairwise

import pytest
from filelock import FileLock

from tests.support.browser import needs_browser
from tests.support.servers import CACHE
from tests.support.web import prose, text_file

INDEX = """<!doctype html><html><head><meta charset="utf-8"></head><body><div id="app"></div>
<script>window.$docsify = {name: "Harbour", loadSidebar: true, subMaxLevel: 2}</script>
<script src="docsify.js"></script></body></html>"""
CHINESE = "渡轮每天早上从港口出发，沿着运河经过三座桥，中午之前到达岛上的集市。" * 3
DELAY = 0.2


@pytest.fixture(scope="module")
def docsify():
    folder = CACHE / "docsify-4.13.1"
    script = folder / "node_modules/docsify/lib/docsify.min.js"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not script.exists():
            if (npm := shutil.which("npm")) is None:
                pytest.skip("docsify is installed with npm, which is not on PATH")
            command = [npm, "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "docsify@4.13.1"]
            subprocess.run(command, check=True, capture_output=True)
    return script.read_bytes()


@needs_browser
def test_a_docsify_site_is_crawled_politely_by_two_workers(on_servers, serve, docsify):
    files = {
        "/README.md": f"# Welcome\n\n{prose(0)}\n\n## First steps\n\n{prose(1)} [Set up](guide.md#setup)",
        "/guide.md": f"# Guide\n\n{prose(2)}\n\n## Setup\n\n{prose(3)} [More](deep.md) [Lost](lost.md)",
        "/deep.md": f"# Deep\n\n{prose(4)}\n\n![A map](map.png)",
        "/%E6%B8%A1%E8%BD%AE.md": f"# 渡轮\n\n{CHINESE}",
        "/_sidebar.md": "- [Home](/)\n- [Guide](guide.md)\n- [渡轮](渡轮.md)",
    }
    site = serve(
        {path: text_file(text, "text/markdown; charset=utf-8") for path, text in files.items()}
        | {"/": INDEX, "/docsify.js": text_file(docsify, "text/javascript")}
    )
    workers = [on_servers.start_crawl(site.url(), delay=DELAY) for _ in range(2)]
    for worker in workers:
        worker.wait()

    pages = on_servers.pages()
    texts = {"/": prose(1), "/#/guide": prose(3), "/#/deep": prose(4), "/#/%E6%B8%A1%E8%BD%AE": CHINESE}
    assert pages.keys() == texts.keys()
    assert all(text in pages[path]["text"] for path, text in texts.items())
    assert [pages[path]["title"] for path in ("/#/guide", "/#/%E6%B8%A1%E8%BD%AE")] == ["Guide", "渡轮"]
    assert on_servers.why(site.url("/#/lost"))["reason"] == "soft_404"
    assert "rendered in a browser" in on_servers.why(site.url("/#/guide"))["text"]

    # One request a page, and one more for the shell that showed what kind of site this is.
    assert site.fetched["/"] <= 7 and site.fetched["/docsify.js"] <= 2 and "/map.png" not in site.fetched
    # The server notes a request late on a busy machine, which shortens single gaps but not the most of them.
    gaps = sorted(later - earlier for earlier, later in pairwise(sorted(hit.at for hit in site.log)))
    assert gaps[2] > 0.8 * DELAY
