"""Writes pages to OpenSearch so that one page which it will not take holds up no other."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from crawler.search.index import LABELS, NAMES, Entry, WritesRefusedError
from crawler.search.opensearch_client import Client, TooLargeError
from crawler.text.scripts import has_han
from crawler.text.terms import GAP, LONGEST_WORD

VOCABULARY = "vocabulary"
INCOMPLETE = "incomplete"
"""The label of a page that is in the index only in part."""
_BULK_CHARACTERS = 3_000_000
_LEAST_CHARACTERS = 200


def write_pages(client: Client, index: str, entries: Iterable[Entry], removed: Iterable[str]) -> None:
    batch: list[Entry | str] = [*removed]
    size = 0
    for entry in entries:
        batch.append(entry)
        size += sum(map(len, entry.texts.values()))
        if size > _BULK_CHARACTERS:
            _send(client, index, batch)
            batch, size = [], 0
    if batch:
        _send(client, index, batch)


def _send(client: Client, index: str, batch: list[Entry | str]) -> None:
    """An id in the batch is a page to delete."""
    body = "".join(json.dumps(line, ensure_ascii=False) + "\n" for item in batch for line in _lines(item))
    wanted = {"filter_path": "items.*.status,items.*.error"}
    try:
        items = client.call("POST", f"/{index}/_bulk", body.encode(errors="replace"), params=wanted)["items"]
    except TooLargeError as error:
        if middle := len(batch) // 2:
            _send(client, index, batch[:middle])
            _send(client, index, batch[middle:])
        else:
            _send(client, index, [_shortened(batch[0], str(error))])
        return
    again: list[Entry | str] = []
    for item, answer in zip(batch, items, strict=True):
        (result,) = answer.values()
        if "error" in result:
            reason = f"{client.where} refused a page: {result['error'].get('reason')!s:.200}"
            # Only 400 blames the page. The others are a full disk, a busy node or a missing shard.
            if result["status"] != 400:
                raise WritesRefusedError(reason)
            again.append(_shortened(item, reason))
    if again:
        _send(client, index, again)


def _shortened(entry: Entry | str, reason: str) -> Entry:
    """The first half of a page; in the end, nothing but its id. If even that is refused, the fault is the index's."""
    if isinstance(entry, str) or not (entry.texts or entry.day or entry.values != {LABELS: [INCOMPLETE]}):
        raise WritesRefusedError(reason)
    keep = max(map(len, entry.texts.values()), default=0) // 2
    if keep < _LEAST_CHARACTERS:
        return replace(entry, texts={}, day=None, values={LABELS: [INCOMPLETE]})
    texts = {
        field: terms if len(terms) <= keep else terms[:keep].rpartition(" ")[0]
        for field, terms in entry.texts.items()
    }
    # Labels of a template field's words grow with the page. Those that filters need do not.
    labels = [label for label in entry.values[LABELS] if label != INCOMPLETE]
    labels.sort(key=lambda label: label.startswith("field:"))
    most = keep // 10
    values = {LABELS: [INCOMPLETE, *labels[:most]], NAMES: entry.values[NAMES][:most]}
    return replace(entry, texts=texts, values=entry.values | values)


def _lines(entry: Entry | str) -> list[dict[str, Any]]:
    if isinstance(entry, str):
        return [{"delete": {"_id": entry}}]
    # OpenSearch cannot list the terms of a text field without loading them all into its heap.
    vocabulary = {
        term
        for field, terms in entry.texts.items()
        for term in set(terms.split())
        if has_han(term) == field.endswith("_words") and term != GAP and len(term) <= LONGEST_WORD
    }
    numbers = {name: getattr(entry, name) for name in ("digest", "group", "copy", "lift", "day")}
    return [
        {"index": {"_id": entry.id}},
        {**entry.texts, **entry.values, **numbers, VOCABULARY: list(vocabulary)},
    ]
