"""The forms that a crawl has found."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from crawler.config.options import Options
from crawler.errors import BadInputError
from crawler.model.entries import Entry
from crawler.model.urls import digest, host_of
from crawler.store.base import Row, Store
from crawler.store.schema import FORMS
from crawler.util.redact import one_line

if TYPE_CHECKING:
    from crawler.html.forms import Form
    from crawler.runs.active import ActiveRun

FORMS_A_HOST = 100
"""Of each type."""
_ID_LENGTH = 8


def keep_forms(run: "ActiveRun", entry: Entry, described: Sequence[Mapping[str, Any]]) -> None:
    """A form is kept with the page nearest a seed that has it. What probes and harvests have learnt of it stays."""
    rows = {}
    for form in reversed(described):
        action = form["form"]["action"]
        rows[digest(run.crawl, form["key"])] = {name: form[name] for name in form if name != "key"} | {
            "crawl": run.crawl,
            "host": entry.host,
            "page": entry.url,
            "depth": entry.depth,
            "run": run.number,
            "trusted": [
                host for host in (entry.host, action and host_of(action)) if host and run.scope.trusts(host)
            ],
        }
    known = run.store.get(FORMS, rows, ["run", "depth"])
    for key, row in rows.items():
        if key not in known:
            if run.store.count(FORMS, {name: row[name] for name in ("crawl", "type", "host")}) < FORMS_A_HOST:
                run.store.add(FORMS, [{"_id": key, **row}])
        elif (known[key]["run"], -known[key]["depth"]) < (run.number, -entry.depth):
            run.store.update(FORMS, {key: row})


def id_of(row: Row) -> str:
    return str(row["_id"][:_ID_LENGTH])


def form_of(row: Row) -> "Form":
    from crawler.html.forms import Form

    return Form.from_dict(row["form"])


def is_named(row: Row, options: Options) -> bool:
    action = row["form"]["action"] or ""
    return not {id_of(row), action, action.partition("?")[0]}.isdisjoint(options.allow_forms)


def form_row(store: Store, crawl: str, form_id: str) -> Row:
    wanted = form_id.strip().lower()
    rows = store.find(FORMS, {"crawl": crawl}, 1, after=wanted) if len(wanted) == _ID_LENGTH else []
    if not rows or id_of(rows[0]) != wanted:
        raise BadInputError(
            f"the crawl '{crawl}' has no form '{one_line(form_id, 40)}': `crawler forms` lists their ids"
        )
    return rows[0]


def list_forms(store: Store, crawl: str, options: Options) -> list[dict[str, Any]]:
    """What `crawler forms --json` prints: search forms first."""
    listed = [_listed(row, options) for row in store.scan(FORMS, {"crawl": crawl}, 100)]
    return sorted(listed, key=lambda form: (form["type"] != "search", form["type"], form["action"] or ""))


def _listed(row: Row, options: Options) -> dict[str, Any]:
    from crawler.forms.harvest import page_words
    from crawler.forms.search_form import query_field, refusal

    form = form_of(row)
    is_search = form.type == "search"
    field = query_field(form) if is_search else None
    return {
        "id": id_of(row),
        "type": form.type,
        "confidence": form.confidence,
        "method": form.method,
        "action": form.action,
        "encoding": form.encoding,
        "page": row["page"],
        "title": row["title"],
        "fields": list(dict.fromkeys(c.name for c in form.controls if c.name)),
        "query_field": field.name if field else None,
        "refusal": refusal(form, is_named(row, options)),
        "confirmed": row.get("confirmed"),
        "topic": (row.get("vocabulary") or (page_words(row["text"]) if is_search else []))[:10],
        "harvest": row.get("harvest"),
    }


def generator_text(store: Store, crawl: str, form_id: str) -> str:
    """The form as a `[[generators]]` table, for a config file."""
    from crawler.forms.drafts import draft

    row = form_row(store, crawl, form_id)
    return draft(form_of(row), row["page"], row.get("vocabulary", [])[:3])
