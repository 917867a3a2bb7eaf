"""A page's versions, and how two of them differ."""

import json
from typing import Any

from crawler import limits
from crawler.archive.versions import content_of, markdown_of, versions_of
from crawler.errors import BadInputError
from crawler.reports.why import urls_meant
from crawler.runs.keys import Keys
from crawler.store.base import Row, Store
from crawler.store.schema import PAGES, VISITS
from crawler.util.redact import one_line


def history_of(store: Store, crawl: str, typed: str, text: bool = False) -> list[dict[str, Any]]:
    """Each time that the page was found new, changed or gone, oldest first, as far as it is kept."""
    page = stored_page(store, crawl, typed)
    return [_event(row, text) for row in (*versions_of(store, page), page)]


def _event(row: Row, text: bool) -> dict[str, Any]:
    content = content_of(row)
    return {
        "url": row["url"],
        "version": row["version"],
        "change": row["_change"],
        "run": row["_changed_run"],
        **{name: row[name] for name in ("changed_at", "status", "content_hash", "word_count")},
        **(content if text else {"title": content["title"]}),
    }


def diff_of(store: Store, crawl: str, typed: str, old: int | None, new: int | None) -> dict[str, Any]:
    """`new` is the last version by default, and `old` the one before it, or None if none is kept."""
    from crawler.text.differences import differences

    page = stored_page(store, crawl, typed)
    # A version that went and came back is there several times; the first tells when it was made.
    versions = {row["version"]: row for row in reversed([*versions_of(store, page), page])}
    for number in (old, new):
        if number is not None and number not in versions:
            kept = (
                f"versions {min(versions)} to {max(versions)}"
                if len(versions) > 1
                else f"version {max(versions)}"
            )
            raise BadInputError(f"there is no version {number} of {page['url']}: the store has {kept}")
    new = max(versions) if new is None else new
    old = max((number for number in versions if number < new), default=None) if old is None else old
    return {
        "url": page["url"],
        "old": None if old is None else _event(versions[old], text=False),
        "new": _event(versions[new], text=False),
        "differences": [] if old is None else differences(*_compared(versions[old], versions[new])),
    }


def _compared(old: Row, new: Row) -> tuple[str, str]:
    """Where the words are the same, the Markdown shows which link, image or heading has changed."""
    texts, marked_up = (_shown(old), _shown(new)), (markdown_of(old) or "", markdown_of(new) or "")
    return marked_up if texts[0] == texts[1] and all(marked_up) else texts


def _shown(row: Row) -> str:
    content = content_of(row)
    fields = [
        f"{name}: {json.dumps(value, ensure_ascii=False)}"
        for name, value in (content["fields"] or {}).items()
    ]
    return "\n".join([content["title"] or "", content["text"], *fields])


def stored_page(store: Store, crawl: str, typed: str) -> Row:
    """The page at this URL, or else the one that it redirects to."""
    urls = urls_meant(typed)
    url = urls[0]
    for _ in range(limits.REDIRECT_HOPS):
        ids = list(map(Keys.load(store, crawl).id_of, urls))
        if pages := store.get(PAGES, ids):
            return next(pages[key] for key in ids if key in pages)
        urls = [row["target"] for row in store.get(VISITS, ids, ["target"]).values() if row.get("target")]
    raise BadInputError(
        f"the crawl '{crawl}' has no page {one_line(url, 200)}; `crawler why` tells the reason"
    )
