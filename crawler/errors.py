"""The errors a user can meet. Each message is one line that names the cause."""

from typing import Any


class CrawlerError(Exception):
    """Base of every error Siftnet raises on purpose."""

    exit_status = 1


class BadInputError(CrawlerError):
    """An option, a file or a query that the user has to correct."""

    exit_status = 2


class UnavailableError(CrawlerError):
    """A server or a disk cannot take the operation now. The same call may succeed later."""


class PageError(CrawlerError):
    """One page cannot be read, and trying again would not help."""


def missing_extra(feature: str, extra: str) -> BadInputError:
    return BadInputError(f"{feature} needs the '{extra}' extra: install Siftnet with [{extra}] or [all]")


def check_type(what: str, value: object, kind: Any, wanted: str) -> None:
    """For an argument of the Python API, which would otherwise fail somewhere deep with a TypeError."""
    if not isinstance(value, kind):
        raise BadInputError(f"{what} is {wanted}, not {type(value).__name__}")
