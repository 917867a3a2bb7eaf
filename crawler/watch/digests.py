"""A message as text for people: in a chat, a mail or a feed."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from crawler.util.redact import one_line

_MOST_PARTS = 4
"""A digest that would take more goes without its passages."""
# Chat services read these as markup or as mentions, each in its own way. Their full-width twins mean nothing.
_INERT = {ord(sign): ord(sign) + 0xFEE0 for sign in "<>[]@`*~|\\"}
_MARKUP_IN_A_URL = re.compile(r"[<>\[\]()`*|\\]|@(?=everyone|here|all|channel)")

Item = Mapping[str, Any]


def title_of(message: Item) -> str:
    count, event = len(message["pages"]), message["event"]
    if event == "pages":
        kinds = " or ".join(sorted({page["change"] for page in message["pages"]}, reverse=True))
        return f"{message['watch']}: {count} {kinds} page{'s' * (count != 1)}"
    words = {"test": "a test message", "runs": "a run has ended", "sources": "news of its sources"}
    return f"{message['watch']}: {words[event]}"


def line_of(event: str, item: Item) -> str:
    """For the end of a run, or a source."""
    if event == "sources":
        state = f"is {item['trouble']}: {item['detail']}" if item["trouble"] else "works again"
        return f"The source '{item['name']}' {state}."
    counts = item["changes"] | {name: sum(item[name].values()) for name in ("failed", "blocked")}
    said = ", ".join(f"{count} {name}" for name, count in counts.items() if count or name == "new")
    return " ".join([f"Run {item['number']} has ended: {said}.", *item["notes"][:5]])


def _blocks(message: Item, with_passages: bool) -> Iterator[str]:
    for page in message["pages"]:
        facts = [page["published"], page["source"], "changed" if page["change"] == "changed" else None]
        lines = [page["title"], " · ".join(filter(None, facts))]
        lines += [page["passage"]] if with_passages else []
        yield "\n".join([*(_inert(line, 220) for line in lines if line), _link(page["url"])])
    for event in ("runs", "sources"):
        for item in message.get(event, ()):
            yield "\n".join(
                [_inert(line_of(event, item), 500), *([_link(item["url"])] if "url" in item else ())]
            )


def _inert(text: str, length: int) -> str:
    return one_line(text, length).translate(_INERT)


def _link(url: str) -> str:
    return _MARKUP_IN_A_URL.sub(lambda sign: quote(sign[0], safe=""), url)


def texts_of(message: Item, most_bytes: int) -> list[str]:
    """The message in as few parts as a service's limit allows. Only an item that is too long alone is cut."""
    parts = _packed(_blocks(message, with_passages=True), most_bytes)
    return _packed(_blocks(message, with_passages=False), most_bytes) if parts[_MOST_PARTS:] else parts


def _packed(blocks: Iterator[str], most_bytes: int) -> list[str]:
    parts: list[str] = []
    for block in blocks:
        if parts and len(f"{parts[-1]}\n\n{block}".encode()) <= most_bytes:
            parts[-1] += f"\n\n{block}"
        elif len(block.encode()) <= most_bytes:
            parts.append(block)
        else:
            words, _, link = block.rpartition("\n")
            room = max(most_bytes - len(link.encode()) - 1, 0)
            parts.append(f"{words.encode()[:room].decode(errors='ignore')}\n{link}")
    return parts or ["No stored page matches yet."]
