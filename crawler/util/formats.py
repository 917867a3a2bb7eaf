"""The refusal of stored data that is newer than this release. docs/formats.md has the rules."""

from crawler.errors import CrawlerError


def check_format(location: str, found: int, known: int) -> None:
    if found > known:
        raise CrawlerError(
            f"{location} was written by a newer Siftnet, in format {found}; "
            f"this release reads up to format {known}, so upgrade it"
        )
