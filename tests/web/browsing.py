"""A browser's tab on the console, for the tests that use it as a person does."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from crawler.web.console.labels import label, term

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect

PATIENCE_MS = 45_000
DESK, PHONE = {"width": 1100, "height": 720}, {"width": 375, "height": 700}
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def open_tab(browser, origin, locale="en", **settings):
    """Gives the tab, and a list of what must not happen: a script's error, an alert, a request to another host."""
    tag = {"en": "en-GB", "zh": "zh-CN"}[locale]
    with browser.new_context(base_url=origin, locale=tag, reduced_motion="reduce", **settings) as context:
        context.set_default_timeout(PATIENCE_MS)
        tab, faults = context.new_page(), []

        def answer(dialog):
            if dialog.type != "confirm":
                faults.append(dialog.message)
            dialog.accept()

        tab.on("pageerror", faults.append)
        tab.on("dialog", answer)
        context.on("response", lambda reply: reply.url.startswith(origin) or faults.append(reply.url))
        yield tab, faults


class Reader:
    """Finds things by their English labels, whichever language the console is in."""

    def __init__(self, tab, locale):
        self.tab, self.locale = tab, locale

    def words(self, english, **values):
        return label(self.locale, english, **values)

    def term(self, code):
        return term(self.locale, code)

    def button(self, english):
        return self.tab.get_by_role("button", name=self.words(english), exact=True)

    def follow(self, english):
        self.tab.get_by_role("link", name=self.words(english), exact=True).first.click()
        self.tab.wait_for_load_state()

    def download(self, english):
        """The file's name and its bytes."""
        with self.tab.expect_download() as started:
            self.tab.locator("main").get_by_text(self.words(english), exact=True).click()
        return started.value.suggested_filename, Path(started.value.path()).read_bytes()

    def sign_in(self, token):
        self.tab.fill("[name=token]", token)
        self.button("Sign in").click()
        expect(self.button("Sign out")).to_be_visible()

    def check_fit(self):
        assert self.tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), self.tab.url
