"""Users' regular expressions, each search bounded in time. Some take years to fail on an ordinary URL."""

import logging
import re
from functools import lru_cache
from typing import Any

from crawler.errors import BadInputError
from crawler.util.redact import one_line, without_secrets

logger = logging.getLogger(__name__)

_SECONDS, _SECONDS_A_CHARACTER = 0.1, 2e-6
_MOST_TIMEOUTS = 100


class Pattern:
    """A search that runs out of time counts as no match, which is nearly always what it would have found.

    The first one is logged. A pattern that keeps running out of time raises BadInputError.
    """

    def __init__(self, text: str, flags: int = 0) -> None:
        import regex

        self.text = text
        self._compiled = regex.compile(text, flags)
        self._timeouts = 0
        self.groups: int = self._compiled.groups

    def search(self, subject: str) -> Any:
        return self._bounded(lambda seconds: self._compiled.search(subject, timeout=seconds), subject)

    def find_all(self, subject: str) -> list[Any]:
        found = self._bounded(
            lambda seconds: list(self._compiled.finditer(subject, timeout=seconds)), subject
        )
        return found or []

    def _bounded(self, work: Any, subject: str) -> Any:
        try:
            return work(_SECONDS + _SECONDS_A_CHARACTER * len(subject))
        except TimeoutError:
            self._timeouts += 1
        shown = one_line(without_secrets(subject[:500]), 120)
        words = f"the pattern '{one_line(self.text, 120)}' takes too long on '{shown}'"
        advice = "write it without a repeat inside a repeat, as in (a+)+"
        if self._timeouts > _MOST_TIMEOUTS:
            raise BadInputError(f"{words} and {_MOST_TIMEOUTS} others: {advice}")
        if self._timeouts == 1:
            logger.warning("Counted as no match, since %s: %s.", words, advice)
        return None


@lru_cache(1024)
def multiline(text: str) -> Pattern:
    return Pattern(text, re.MULTILINE)
