"""Finds the machine's Chromium, and says how to start it."""

import os
import shutil
from importlib.util import find_spec

from crawler.config.options import Options
from crawler.config.settings import Config
from crawler.errors import BadInputError, missing_extra
from crawler.util.redact import one_line

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
QUIET_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
)


def find_chromium(config: Config) -> str:
    """The program's path. Raises if it or the `browser` extra is missing."""
    if find_spec("scrapy_playwright") is None:
        raise missing_extra("rendering", "browser")
    named = config.text("CHROMIUM_PATH")
    if path := next(filter(None, map(shutil.which, [os.path.expanduser(named)] if named else _NAMES)), None):
        return path
    if named:
        raise BadInputError(
            f"rendering needs Chromium, and CHROMIUM_PATH '{one_line(named, 120)}' is not a program"
        )
    raise BadInputError("rendering needs Chromium: install it on PATH, or name it in CHROMIUM_PATH")


def check_browser(options: Options, config: Config) -> None:
    """Raises if the options cannot be met without a browser, and there is none."""
    if any(site.render == "always" for site in (options, *options.sites.values())):
        find_chromium(config)
