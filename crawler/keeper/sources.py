"""Notes, as a run ends, how each of its sources has fared."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from crawler import limits
from crawler.config.sources import Source
from crawler.forms.steps import next_step, redirected
from crawler.model.entries import Entry
from crawler.model.records import page_id
from crawler.model.urls import digest
from crawler.model.visits import ANSWERED, Outcome, Visit
from crawler.policy.news import rows_in
from crawler.policy.source_health import KEPT_DAYS, silence
from crawler.recipes.steps import SEEMS_TO_GO_ON
from crawler.runs.active import ActiveRun
from crawler.store.base import Row
from crawler.store.schema import PAGES, SOURCES, VISITS
from crawler.util.redact import one_line

_ROWS_LOOKED_AT = 100
_NOTED = 10
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def note_sources(run: ActiveRun, keep_lock: Callable[[], None]) -> list[str]:
    """Returns notes for the run's summary. It can be repeated."""
    notes = []
    for source in run.options.sources:
        keep_lock()
        if (visit := _first_page(run, source)) is None:
            continue  # A budget ended the run first.
        key = digest(run.crawl, source.id)
        row = _judged(run, source, visit, run.store.get(SOURCES, [key]).get(key, {}))
        run.store.put(SOURCES, [row | {"_id": key}])
        if row["trouble"]:
            notes.append(one_line(f"The source '{source.name}' is {row['trouble']}: {row['detail']}.", 500))
    more = [f"{len(notes) - _NOTED} more sources are in trouble: see `crawler status --sources`."]
    return notes[:_NOTED] + (more if notes[_NOTED:] else [])


def _first_page(run: ActiveRun, source: Source) -> Visit | None:
    """This run's visit of the page with the first rows, past redirects and a shell."""
    key, found = run.keys.id_of(source.url), None
    for _ in range(limits.REDIRECT_HOPS):
        row = run.store.get(VISITS, [key]).get(key)
        if row is None or row["run"] != run.number:
            break
        found = Visit.from_stored(row)
        if found.outcome == Outcome.REDIRECT and found.target:
            moved = Entry(found.target, request=redirected(found))
            key = page_id(run.crawl, moved.key) if moved.request else run.keys.id_of(moved.url)
        elif not rows_in(found) and (step := next_step(found)):
            key = page_id(run.crawl, step.key)
        else:
            break
    return found


def _judged(run: ActiveRun, source: Source, visit: Visit, before: Row) -> Row:
    row: Row = dict.fromkeys(("last_success", "newest", "trouble", "since")) | {"days": []} | before
    row |= {"crawl": run.crawl, "name": source.name, "url": source.url, "run": run.number, "rows": 0}
    trouble, detail = "", visit.detail or visit.reason or str(visit.outcome)
    if visit.outcome not in ANSWERED or visit.target:
        is_refused = visit.outcome == Outcome.BLOCKED or visit.status in (401, 403, 412, 429)
        trouble = "blocked" if is_refused or visit.reason == "robots" else "failing"
    elif not (rows := _rows(run, source, visit)):
        trouble = "empty"
        detail = "it had rows, and now has none" if row["last_success"] else "no rows were found on it"
        if why := (visit.detail or "").partition(SEEMS_TO_GO_ON)[2]:
            detail += f" ({why})"
    else:
        row |= {"last_success": visit.at, "rows": len(rows)}
        rows = rows[:_ROWS_LOOKED_AT]
        ids = [run.keys.id_of(url) for url, *_ in rows]
        _note_items(run, row, rows, ids)
        trouble, detail = _trouble_with_rows(run, ids)
        if not trouble and (quiet := silence(row["days"], datetime.now(UTC).date())):
            trouble, detail = "quiet", "nothing new for {} days, where its usual gap is {}".format(*quiet)
    if (trouble or None) != row["trouble"]:
        row |= {"since": visit.at if trouble else None, "was": row["trouble"], "turned": run.number}
    return row | {"trouble": trouble or None, "detail": one_line(detail) if trouble else None}


def _rows(run: ActiveRun, source: Source, visit: Visit) -> list[list[str]]:
    if visit.outcome == Outcome.SITEMAP:
        links = sorted(visit.links, key=lambda link: link.date or "", reverse=True)
        return [[link.url, "", link.date or ""] for link in links]
    rules = run.scope.rules_of(source.url, source.name)
    named = [[link.url, "", ""] for link in visit.links if rules.follow and rules.follows(link.url)]
    return rows_in(visit) or named


def _note_items(run: ActiveRun, row: Row, rows: list[list[str]], ids: list[str]) -> None:
    pages = run.store.get(PAGES, ids, ["title", "published", "first_seen"])
    # A later day is a deadline, or a slip.
    latest = (datetime.now(UTC) + timedelta(days=1)).date().isoformat()
    items = []
    for (url, title, listed), key in zip(rows, ids, strict=True):
        page = pages.get(key, {})
        dates = (listed or "", page.get("published") or "", page.get("first_seen", ""))
        day = next((date[:10] for date in dates if _DAY.match(date) and date[:10] <= latest), None)
        items.append({"url": url, "title": page.get("title") or title or None, "date": day})
    row["newest"] = max(items, key=lambda item: item["date"] or "")
    row["days"] = sorted({*row["days"], *filter(None, (item["date"] for item in items))})[-KEPT_DAYS:]


def _trouble_with_rows(run: ActiveRun, ids: list[str]) -> tuple[str, str]:
    """A list may be served while the pages behind it are not. A dead link or two is no such trouble."""
    visits = run.store.get(VISITS, ids, ["run", "outcome", "reason", "detail"]).values()
    tried = [one for one in visits if one["run"] == run.number and one["outcome"] != Outcome.KNOWN]
    if not tried or any(one["outcome"] in ANSWERED for one in tried):
        return "", ""
    is_refused = any(one["outcome"] in (Outcome.BLOCKED, Outcome.SKIPPED) for one in tried)
    if all(one.get("reason") == "max_pages_per_host" for one in tried) or (len(tried) < 3 and not is_refused):
        return "", ""
    detail = f"none of the {len(tried)} rows that were tried could be fetched: {tried[0].get('detail')}"
    return "blocked" if is_refused else "failing", detail
