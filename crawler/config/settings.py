"""Settings: where data goes and how a worker behaves. Unlike options, they belong to a process, not to a run."""

import json
import math
import os
import sys
from collections.abc import Mapping
from configparser import ConfigParser
from configparser import Error as ConfigParserError
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from crawler.errors import BadInputError
from crawler.util.redact import one_line

DEFAULTS: dict[str, Any] = {
    "REDIS_URL": None,
    "REDIS_CLUSTER": False,
    "MONGO_URI": None,
    "CRAWLER_DATA": "crawl-data",
    "LEASE_SECONDS": 30,
    "OUTAGE_SECONDS": 600,
    "HOST_PATIENCE_SECONDS": 60,
    "ROBOTS_SECONDS": 86_400,
    "BLOOM_ERROR_RATE": 1e-6,
    "FRONTIER_HIGH_WATER": 5_000_000,
    "PARSE_PROCESSES": 4,
    "PARSE_SECONDS": 30,
    "KEEP_VERSIONS": 10,
    "KEEP_DAYS": 0,
    "CHROMIUM_PATH": None,
    "BROWSER_TABS": 4,
    "WATCH_SECRET": None,
    **dict.fromkeys(("SEARCH_URL", "SEARCH_LOG", "SEARCH_ANALYSER", "SEARCH_RERANKER")),
}
"""Each of these is also an environment variable."""

_BOUNDS: dict[str, tuple[float, float]] = {
    "LEASE_SECONDS": (0.5, 3600),
    "OUTAGE_SECONDS": (0, math.inf),
    "HOST_PATIENCE_SECONDS": (0.1, math.inf),
    # RFC 9309 lets a robots.txt be used for a day.
    "ROBOTS_SECONDS": (0.1, 86_400),
    "BLOOM_ERROR_RATE": (1e-12, 0.1),
    "FRONTIER_HIGH_WATER": (1, math.inf),
    "PARSE_PROCESSES": (1, 256),
    "PARSE_SECONDS": (0.1, 600),
    "KEEP_VERSIONS": (0, math.inf),
    "KEEP_DAYS": (0, 36_500),
    "BROWSER_TABS": (1, 64),
}

REDIS_SETTINGS = ("REDIS_URL", "REDIS_HOST", "REDIS_PORT", "REDIS_PARAMS")
"""Any one of them names a Redis."""


@cache
def from_environment() -> dict[str, Any]:
    """What a settings module starts from. Like that module, it is made once."""
    return {name: os.environ.get(name) or default for name, default in DEFAULTS.items()}


class Config:
    """A view of Scrapy's settings, or of a plain mapping, that turns a bad value into one clear line."""

    def __init__(self, values: Mapping[Any, Any]) -> None:
        self._values = values

    @classmethod
    def load(cls) -> "Config":
        """The settings of the Siftnet project around the working folder, else those of the environment."""
        name = project_settings_module()
        if name is None:
            return cls({})
        values, inherited = vars(import_module(name)), from_environment()
        # What the project left alone follows the environment as it is now, not as it was at the import.
        return cls(
            {key: value for key, value in values.items() if key not in inherited or value != inherited[key]}
        )

    def but(self, values: Mapping[str, Any]) -> "Config":
        return Config({**self._values, **values})

    def get(self, name: str) -> Any:
        if name in self._values:
            return self._values[name]
        return (os.environ.get(name) or DEFAULTS[name]) if name in DEFAULTS else None

    def text(self, name: str) -> str:
        return str(self.get(name) or "").strip()

    def names(self, name: str) -> tuple[str, ...]:
        value = self.get(name) or ()
        return tuple(value.split(",") if isinstance(value, str) else value)

    def flag(self, name: str, default: bool = False) -> bool:
        if self.get(name) is None:
            return default
        value = self.text(name).lower()
        if value not in ("", "0", "false", "no", "off", "1", "true", "yes", "on"):
            raise BadInputError(f"bad {name} '{one_line(value, 40)}': it takes true or false")
        return value in ("1", "true", "yes", "on")

    def number(self, name: str, least: float = 0.0, most: float = math.inf) -> float:
        """`least` and `most` are for Scrapy's settings. Siftnet's own have their bounds in this module."""
        least, most = _BOUNDS.get(name, (least, most))
        try:
            value = float(self.get(name) or 0)
        except (TypeError, ValueError):
            value = math.nan
        if not (least <= value <= most and math.isfinite(value)):
            bounds = f"from {least:g}" + (f" to {most:g}" if math.isfinite(most) else " up")
            raise BadInputError(f"bad {name} '{one_line(self.get(name), 40)}': it takes a number {bounds}")
        return value

    def count(self, name: str) -> int:
        """As Scrapy's `getint` reads it."""
        self.number(name)
        try:
            return int(self.get(name) or 0)
        except ValueError:
            raise BadInputError(
                f"bad {name} '{one_line(self.get(name), 40)}': it takes a whole number"
            ) from None

    def check_numbers(self) -> None:
        for name in _BOUNDS:
            self.number(name)

    def getdict(self, name: str) -> dict[str, Any]:
        value = self.get(name) or {}
        try:
            return dict(json.loads(value) if isinstance(value, str) else value)
        except (TypeError, ValueError):
            raise BadInputError(f"bad {name}: it takes a dict, or a JSON object") from None

    @property
    def data_dir(self) -> Path:
        return Path(os.path.expanduser(self.text("CRAWLER_DATA") or DEFAULTS["CRAWLER_DATA"])).absolute()

    @property
    def uses_redis(self) -> bool:
        return any(self.get(name) for name in REDIS_SETTINGS)


def project_settings_module() -> str | None:
    """Finds it as Scrapy does, without the cost of importing Scrapy. Another project's settings do not count."""
    name = os.environ.get("SCRAPY_SETTINGS_MODULE")
    found = (folder / "scrapy.cfg" for folder in (Path.cwd(), *Path.cwd().parents))
    if config_file := next((path for path in found if os.path.isfile(path)), None):
        parser = ConfigParser()
        try:
            parser.read(config_file, encoding="utf-8-sig")
        except (ConfigParserError, UnicodeError) as error:
            raise BadInputError(f"cannot read {config_file}: {one_line(error)}") from None
        name = name or parser.get("settings", os.environ.get("SCRAPY_PROJECT", "default"), fallback=None)
        if str(config_file.parent) not in sys.path:
            sys.path.append(str(config_file.parent))
    if not name:
        return None
    try:
        module = import_module(name)
    except Exception as error:
        raise BadInputError(f"cannot load the settings module '{name}': {one_line(error)}") from None
    return name if hasattr(module, "CRAWLER_DATA") else None
