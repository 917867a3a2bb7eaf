"""Tells apart two pages that share most of their words: tenders on one form, or one product in two sizes.

A reprint adds, drops and rewords. It does not put another number, value, file or picture in the same place.
These checks read whole texts, so they are for pages whose fingerprints are already alike.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from rapidfuzz.distance import Indel, Levenshtein
from rapidfuzz.fuzz import ratio

from crawler.dedup.tags import Page, file_name, is_short, targets_of, urls_of
from crawler.model.urls import host_of
from crawler.text.folding import fold
from crawler.text.scripts import HAN, UNSPACED

_BRIEF = 1200  # a text in which one number is much of what it says
_REWORDINGS_A_NUMBER = 5
_MOST_CHARACTERS = 50_000
_TOKEN = re.compile(rf"[a-z]{{0,3}}\d+(?:[.,:/-]\d+)*|[{HAN}{UNSPACED}]|[^\W\d_{HAN}{UNSPACED}]+|[$€£¥%]")
_NUMBER = re.compile(r"[a-z]{0,3}\d+(?:[.,:/-]\d+)*")
_DATE_WORDS = frozenset(("", "0", *"年月日时"))
_LABELLED = re.compile(r"^([^\n:\t|]{1,24}?) ?(?::(?!//)|\t|\|) ?([^\n]{1,60})$", re.MULTILINE)
# What a site says about its own copy: where it is from, who put it there, when, and how many have read it.
_PROVENANCE = re.compile(
    r"来源|编辑|作者|记者|审核|校对|供稿|发布|发表|更新|浏览|阅读|点击|访问|评论|^(?:日期|时间)|版权"
    r"|\b(?:source|editor|author|by|via|publish|updat|modif|view|read|comment|share|photo|copyright)"
    r"(?:s|ed|ied)?\b|©|\bposted\b|(?:^|post |publication |release )dated?\b"
)
_AMOUNT = re.compile(
    r"(?:[$€£¥₹]|\b(?:usd|eur|gbp|rmb|cny|chf)) ?(\d[\d.,]{0,20})"
    r"|(?<![\d.,])(\d[\d.,]{0,20} ?[万亿]?|[零壹贰叁肆伍陆柒捌玖拾佰仟一二两三四五六七八九十百千万亿]{2,20})"
    r" ?(?:[元€]|(?:usd|eur|gbp|chf|euros|dollars|yuan)\b)"
)


def differ(one: Page, other: Page) -> bool:
    """Whether the pages are about different things, however alike their texts are."""
    on_one_host = _host(one) == _host(other)
    if _conflicts(_fields(one), _fields(other)):
        return True
    if on_one_host and any(
        _each_has_its_own(urls_of(one, key), urls_of(other, key)) for key in ("attachments", "media")
    ):
        return True
    if is_short(one) and is_short(other) and _short_pages_differ(one, other, on_one_host):
        return True
    titles = _tokens(one.get("title")), _tokens(other.get("title"))
    if one["content_hash"] == other["content_hash"]:
        return _are_one_pattern(*titles, by_numbers=True)
    whole = one["text"][:_MOST_CHARACTERS], other["text"][:_MOST_CHARACTERS]
    # Only the lines that differ can conflict, and they are usually few.
    ours, theirs = (text.split("\n") for text in whole)
    shared = set(ours) & set(theirs)
    texts = _own_text(ours, shared), _own_text(theirs, shared)
    if _conflicts(*map(_labelled, texts)):
        return True
    if _headlines_differ(*titles, texts, on_one_host):
        return True
    return _numbers_differ(texts, 1 if max(len(text.encode()) for text in whole) < _BRIEF else 2)


def _own_text(lines: list[str], shared: set[str]) -> str:
    return fold("\n".join([line for line in lines if line not in shared]))


def _numbers_differ(texts: tuple[str, str], enough: int) -> bool:
    """Other numbers stand in the same places, and not merely as a few of many edits all over the text."""
    ours, theirs = map(_numbers, texts)
    changes = [
        (min(ours[place]), min(theirs[place]))
        for place in ours.keys() & theirs.keys()
        if ours[place].isdisjoint(theirs[place])
    ]
    # One sum of money is enough to tell two offers apart.
    if _are_apart(*(sums := [_amounts(text) for text in texts])):
        changes, enough = changes or [(min(sums[0]), min(sums[1]))], 1
    if len(changes) < enough:
        return False
    words = [[token for token in _TOKEN.findall(text) if not token[-1].isdigit()] for text in texts]
    rewordings = sum(step.tag == "equal" for step in Levenshtein.opcodes(*words)) - 1
    if rewordings > 1:
        # In a text that was typed again, a digit more or less is a slip.
        changes = [pair for pair in changes if Indel.distance(*pair) > 1]
    return len(changes) >= enough and rewordings <= _REWORDINGS_A_NUMBER * len(changes)


def _host(page: Page) -> str:
    return host_of(page["url"]) if "://" in page["url"] else ""


def _tokens(text: str | None) -> list[str]:
    return _TOKEN.findall(fold(text or ""))


def _are_apart(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _each_has_its_own(ours: set[str], theirs: set[str]) -> bool:
    """They may also share some, such as a banner or the general terms."""
    return bool(ours - theirs and theirs - ours)


def _amounts(text: str) -> set[str]:
    sums = ((found[1] or found[2]).strip(" .,") for found in _AMOUNT.finditer(text))
    return {re.sub(r"[.,]00$|[.,](?=\d{3})| ", "", one) for one in sums}


def _short_pages_differ(one: Page, other: Page, on_one_host: bool) -> bool:
    ours, theirs = (f" {' '.join(_tokens(page.get('title')))} " for page in (one, other))
    if ours.strip() and theirs.strip() and ours not in theirs and theirs not in ours:
        return True
    targets = targets_of(one), targets_of(other)
    return _are_apart(*(urls if on_one_host else set(map(file_name, urls)) for urls in targets))


def _fields(page: Page) -> dict[str, str]:
    return _values(
        (fold(name), fold(str(value))) for name, value in (page.get("fields") or {}).items() if value
    )


def _labelled(text: str) -> dict[str, str]:
    return _values(_LABELLED.findall(text))


def _values(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """A label that comes twice, like a speaker's name, has no one value."""
    found = defaultdict(list)
    for label, value in pairs:
        if not _PROVENANCE.search(label.replace("_", " ")):
            found[label.strip()].append(value.strip())
    return {label: values[0] for label, values in found.items() if len(values) == 1}


def _conflicts(ours: Mapping[str, str], theirs: Mapping[str, str]) -> bool:
    """A value that was cut short or slightly reworded is still the same."""
    return any(
        not (one.startswith(other) or other.startswith(one)) or one[:1].isdigit()
        for one, other in ((ours[label], theirs[label]) for label in ours.keys() & theirs.keys())
        if re.findall(r"\d", one) != re.findall(r"\d", other)
        or ratio(one, other) < (70 if len(one) > 30 else 90)
    )


def _headlines_differ(ours: list[str], theirs: list[str], texts: tuple[str, str], on_one_host: bool) -> bool:
    """Each names something that only its own text has; or one site has filled one pattern in two ways."""
    own = set(ours) - set(theirs), set(theirs) - set(ours)
    if not all(own):
        return False
    if all(
        any(token in text and token not in other for token in tokens)
        for tokens, text, other in zip(own, texts, reversed(texts), strict=True)
    ):
        return True
    return _are_one_pattern(ours, theirs, by_numbers=not on_one_host)


def _are_one_pattern(ours: list[str], theirs: list[str], by_numbers: bool) -> bool:
    """Whether they are one headline filled in two ways, as "Oak shelf, 80 cm" and "Oak shelf, 120 cm" are."""
    own = set(ours) - set(theirs), set(theirs) - set(ours)
    is_filled = all(any(token[-1].isdigit() or not by_numbers for token in tokens) for tokens in own)
    return is_filled and len(set(ours) & set(theirs)) >= max(2, *map(len, own))


def _numbers(text: str) -> dict[tuple[str, ...], set[str]]:
    """The numbers in a text, by the words around them."""
    found = defaultdict(set)
    for number in _NUMBER.finditer(text):
        start, end = number.span()
        first, last = text.rfind("\n", max(start - 100, 0), start) + 1, text.find("\n", end, end + 100)
        line = text[first : len(text) if last < 0 else last] if first or start < 100 else ""
        if len(line) < 100 and _PROVENANCE.search(line):
            continue
        before = ["", "", "", *_TOKEN.findall(text, max(first, start - 40), start)][-3:]
        after = _TOKEN.search(text, end, end + 20 if last < 0 else last)
        place = tuple("0" if word[-1:].isdigit() else word for word in (*before, after[0] if after else ""))
        if not _DATE_WORDS.issuperset(place):
            found[place].add(number[0].replace(",", ""))
    return found
