"""The machine's Chromium, for tests that need a real browser. Playwright's own download is never used."""

from contextlib import contextmanager

import pytest

from crawler.browser.chromium import QUIET_FLAGS, find_chromium
from crawler.config.settings import Config
from crawler.errors import BadInputError

try:
    CHROMIUM, _missing = find_chromium(Config({})), ""
except BadInputError as error:
    CHROMIUM, _missing = None, str(error)

needs_browser = pytest.mark.skipif(CHROMIUM is None, reason=_missing)


@contextmanager
def open_browser():
    """A headless browser, through Playwright's synchronous API. Skips the test where there is none."""
    if CHROMIUM is None:
        pytest.skip(_missing)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET_FLAGS)
        try:
            yield browser
        finally:
            browser.close()
