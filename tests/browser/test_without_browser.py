import sys

import pytest

from crawler.browser.chromium import find_chromium
from crawler.config.settings import Config
from crawler.errors import BadInputError
from tests.support.browser import needs_browser
from tests.support.web import page, tree

SHELL = '<title>App</title><div id="app"></div><script src="/app.js"></script>'


@pytest.fixture
def broken_chromium(tmp_path):
    """A program that notes each start, and fails."""
    program = tmp_path / "chromium"
    program.write_text('#!/bin/sh\necho started >> "$0.log"\nexit 1\n')
    program.chmod(0o755)
    return program


def test_a_static_site_never_starts_a_browser(embedded, serve, broken_chromium):
    script = '<script src="/menu.js"></script>'
    pages = tree(12) | {
        "/p/1": page("Page 1", *(f"/p/{n}" for n in range(5, 9)), head=script),
        "/p/11": page("Short", text="Closed today.", head=script),
    }
    site = serve(pages)
    embedded.settings |= {"CHROMIUM_PATH": broken_chromium, "PYTHONPROFILEIMPORTTIME": 1}
    process = embedded.crawl(site.url())
    assert site.fetched == dict.fromkeys(pages, 1)
    assert not broken_chromium.with_suffix(".log").exists()
    assert "playwright" not in process.stderr


def test_without_chromium_shells_are_marked_and_the_summary_says_so_once(embedded, serve):
    site = serve({"/": page("Home", "/a", "/b"), "/a": SHELL, "/b": SHELL})
    embedded.settings["CHROMIUM_PATH"] = "no-such-browser"
    process = embedded.crawl(site.url())
    marked = {path for path, r in embedded.pages().items() if "not rendered" in " ".join(r["warnings"])}
    assert marked == {"/a", "/b"}
    assert process.stderr.count("Could not render 2 pages drawn by script: rendering needs") == 1
    assert site.fetched == {"/": 1, "/a": 1, "/b": 1}

    site.forget()
    refusal = embedded.crawl(site.url(), render="always", expect=2)
    assert "rendering needs" in refusal.stderr and not site.log


@needs_browser
def test_a_chromium_that_does_not_start_is_tried_once_and_loses_no_page(embedded, serve, broken_chromium):
    site = serve({"/": page("Home", "/a", "/b"), "/a": SHELL, "/b": SHELL})
    embedded.settings["CHROMIUM_PATH"] = broken_chromium
    process = embedded.crawl(site.url())
    assert embedded.pages().keys() == {"/", "/a", "/b"}
    assert "Could not render 2 pages" in process.stderr and "does not start" in process.stderr
    # Once more without the sandbox, at most.
    assert len(broken_chromium.with_suffix(".log").read_text().split()) <= 2


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "scrapy_playwright", None)
    with pytest.raises(BadInputError, match="needs the 'browser' extra"):
        find_chromium(Config({}))
