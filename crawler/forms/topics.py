"""Fits a question to forms: which to ask, what to ask when nothing comes back, and the answers as one list."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from crawler.html.dates import iso_date
from crawler.model.urls import url_key
from crawler.text import fold, is_stop_word, words
from crawler.text.scripts import has_han
from crawler.text.western import stem

_MOST_WORDINGS = 6
_SEPARATORS = " -–—|·:：,，"
_GOES_ON = re.compile(r"[a-z'’]| (?!by |von |par )[a-z]")
_BYLINE = re.compile(r"(?:(?:[Bb]y|von|par) (?=[^a-z])|(?:[Aa]uthors?|作者|著者)[:：] ?)([^!?。]{1,60})")
_COLUMNS = {
    "title": "title|name|headline|subject|titel|titre|título|название"
    "|标题|標題|题名|題名|题目|名称|名稱|书名|書名|篇名",
    "author": "authors?|by|writer|creator|autor|auteur|автор|作者|著者|责任者|发布人",
    "date": "published|date|time|posted|created|year|datum|fecha|дата|(?:发布|發布|出版)?(?:日期|时间|時間|年份?)",
    "price": "price|cost|preis|prix|precio|цена|价格|價格|售价|定价|单价",
    "summary": "summary|abstract|description|body|text|content|摘要|简介|簡介|描述|内容|內容",
}


def _terms(text: str) -> list[str]:
    return [word for word in dict.fromkeys(words(text)) if not is_stop_word(word)]


def _stem(word: str) -> str:
    return fold(word) if has_han(word) else stem(fold(word))


def vocabulary_of(harvested: Sequence[str], page_text: str) -> set[str]:
    return {_stem(word) for word in (*harvested, *_terms(page_text))}


def fitting(question: str, vocabularies: Sequence[Collection[str]]) -> list[int]:
    """The indexes of the vocabularies that fit, the best first. All of them, if none knows any of the words."""
    terms = [_stem(word) for word in _terms(question)]
    terms = [term for term in terms if len(term) > 1] or terms
    knowing = {term: sum(term in known for known in vocabularies) for term in terms}
    # A word that every site uses says little of which to ask.
    fits = [sum(1 / knowing[term] for term in terms if term in known) for known in vocabularies]
    least = max(fits) / 3
    return sorted((n for n, fit in enumerate(fits) if fit >= least), key=lambda n: -fits[n])


def shorter(question: str, harvested: Sequence[str]) -> Iterator[str]:
    """The question as it is, then with fewer and fewer terms. Words that the site is known to use stay longest."""
    known = set(map(_stem, harvested))
    terms = _terms(question)
    by_worth = sorted(terms, key=lambda term: (_stem(term) not in known, -min(len(term), 8)))
    sizes = sorted({len(terms), len(terms) - 1, len(terms) // 2} - {0, -1, 1}, reverse=True)
    fewer = [" ".join(term for term in terms if term in by_worth[:size]) for size in sizes]
    yield from list(dict.fromkeys([question, *fewer, *by_worth]))[:_MOST_WORDINGS]


def merged(answers: Sequence[tuple[str, Sequence[Mapping[str, Any]]]]) -> list[dict[str, Any]]:
    """Each source's first record, then each one's second, and so on. One that several have comes once."""
    found: list[dict[str, Any]] = []
    by_key: dict[str, dict[str, Any]] = {}
    for rank in zip_longest(*(records for _, records in answers)):
        for (source, _), record in zip(answers, rank, strict=True):
            if record is None:
                continue
            common = _in_common_fields(record)
            title = "".join(words(fold(common["title"] or "")))
            keys = [url_key(common["url"])] if common["url"] else []
            keys += [f"{title} {common['date']}"] if len(title.encode()) >= 12 else []
            twins = (by_key[key] for key in keys if key in by_key)
            if twin := next((twin for twin in twins if source not in twin["sources"]), None):
                twin.update({name: value for name, value in common.items() if not twin[name]})
                twin["fields"] = common["fields"] | twin["fields"]
                twin["sources"].append(source)
            else:
                found.append(twin := common | {"sources": [source]})
            by_key.update(dict.fromkeys(keys, twin))
    return found


def _in_common_fields(record: Mapping[str, Any]) -> dict[str, Any]:
    fields = dict(record["fields"])
    common: dict[str, Any] = {}
    for name, spellings in _COLUMNS.items():
        pattern = re.compile(spellings, re.IGNORECASE)
        # A list's `title` is its link's text, which in a table may be a mere number: a column's own name wins.
        columns = sorted((key for key in fields if pattern.fullmatch(key.strip(" :：▼▲"))), key=name.__eq__)
        values = [fields.pop(column) for column in columns]
        common[name] = next(filter(None, values), None)
    lines = record["text"].split("\n")
    common["title"] = common["title"] or next((line for line in lines if not line.isdigit()), lines[0])[:200]
    rest = [
        _without_ends(line, [common["title"], common["date"], common["author"]])
        for line in lines
        if line not in record["fields"].values()
    ]
    bylines = {line: found[1] for line in rest if (found := _BYLINE.fullmatch(line))}
    common["author"] = common["author"] or next(iter(bylines.values()), None)
    prose = (line for line in rest if line not in bylines and line.lower() != "by")
    common["summary"] = common["summary"] or max(prose, key=len, default="") or None
    common["date"] = iso_date(common["date"] or "") or common["date"]
    return {"title": common.pop("title"), "url": record["url"], **common, "fields": fields}


def _without_ends(line: str, values: Sequence[str | None]) -> str:
    """A row's line may open with its title, and close with its date. Inside a sentence they are part of it."""
    for value in filter(None, [*values, *values]):
        if line.startswith(value) and not _GOES_ON.match(line, len(value)):
            line = line.removeprefix(value).lstrip(_SEPARATORS)
        elif line.endswith(value) and value != values[0]:
            line = line.removesuffix(value).rstrip(_SEPARATORS)
    return line
