"""Keywords and a summary: the page's own where they are about this page, else drawn from its text."""

import re
from collections import Counter
from collections.abc import Iterable

from crawler.extraction.metadata.language import CJK
from crawler.text import fold, words
from crawler.text.stop_words import stop_words

KEYWORDS = 10
_SAMPLE = 2000
_CJK_SAMPLE = 600
_SEARCHED = 6000
_SUMMARY = 300
_CJK_SUMMARY = 140
_HAS_CJK = re.compile(f"[{CJK}]")
_TERM = re.compile(rf"(?=([{CJK}]{{2}}))|([^\W{CJK}]{{4,}})")
_LIST_SEPARATOR = re.compile(r"[,;，；、|]")
_SENTENCE_MARKS = tuple('.!?:"。！？：”」')
_SENTENCE_END = re.compile(
    r"[。！？][”’」』）]?|(?<!\b[A-Z])(?<!\b[DM]r)(?<!\be\.g)(?<!\bi\.e)[.!?][\"”’)]?(?= |$)"
)


def own_keywords(listed: Iterable[str], title: str, text: str) -> list[str]:
    """The listed keywords, if they describe this page. A list for the whole site is mostly absent from it."""
    keywords: dict[str, str] = {}
    for line in listed:
        parts = _LIST_SEPARATOR.split(line)
        for part in line.split() if len(parts) == 1 and _HAS_CJK.search(line) else parts:
            if 1 < len(part := part.strip()) <= (16 if _HAS_CJK.search(part) else 50):
                keywords.setdefault(part.casefold(), part)
    keywords.pop(title.casefold(), None)
    if not keywords:
        return []
    content = f"{title} {text[:_SEARCHED]}".casefold()
    asked = list(keywords)[:40]
    present = [name for name in asked if all(word in content for word in name.split())]
    if 2 * len(present) < len(asked):
        return []
    return [keywords[name] for name in (asked if len(asked) <= KEYWORDS else present)][:KEYWORDS]


def drawn_keywords(title: str, text: str, lang: str | None) -> list[str]:
    """The words that the title and the opening of the text repeat most."""
    size = _CJK_SAMPLE if lang in ("zh", "ja") else _SAMPLE
    counts = Counter(words(title) * 3 + words(text[:size])[: -1 if len(text) > size else None])
    stop, english = stop_words(lang), stop_words("en")
    scores: dict[str, float] = {}
    spelling: dict[str, str] = {}
    for word, count in counts.most_common(8 * KEYWORDS):
        if word.isascii():
            name = word.lower()
            if name in stop or name in english or len(word) < (2 if word.isupper() else 3):
                continue
            weight = min(len(word), 7) + 2 * (word != name)
        else:
            name = fold(word)
            is_cjk = _HAS_CJK.match(word)
            if name in stop or len(word) < (2 if is_cjk else 4):
                continue
            weight = min(2 * len(word) + 1 if is_cjk else len(word), 9)
        if not word[0].isdigit() and len(word) <= 30:
            name = name[:-1] if name[-1] == "s" and name[:-1] in scores else name
            name = f"{name}s" if f"{name}s" in scores else name
            spelling.setdefault(name, word)
            scores[name] = scores.get(name, 0) + count * weight
    return [spelling[name] for name in sorted(scores, key=scores.__getitem__, reverse=True)[:KEYWORDS]]


def own_summary(descriptions: Iterable[str], title: str, text: str) -> str | None:
    """The first description that says more than the title, in words that the page uses."""
    content = None
    for description in descriptions:
        if len(description.replace(title, "")) < (12 if _HAS_CJK.search(description) else 25):
            continue
        content = content or f"{title} {text[:_SEARCHED]}".casefold()
        terms = [pair or word[:6] for pair, word in _TERM.findall(description[:200].casefold())][:40]
        if terms and sum(term in content for term in terms) >= 0.5 * len(terms):
            return _shortened(description)
    return None


def drawn_summary(text: str) -> str | None:
    """The opening sentences, past any dateline, subheading or table of contents."""
    lines = [line for line in map(str.strip, text[:_SEARCHED].split("\n", 80)[:80]) if line]
    prose: list[str] = []
    for line in lines:
        is_prose = line.endswith(_SENTENCE_MARKS) or len(line) > 150
        if is_prose and len(line) >= (15 if _HAS_CJK.search(line) else 40):
            prose.append(line)
            if sum(map(len, prose)) >= _limit(line) // 3:
                break
    return _shortened(" ".join(prose or lines[:5])) or None


def _limit(text: str) -> int:
    return _CJK_SUMMARY if not text.isascii() and len(_HAS_CJK.findall(text[:60])) > 10 else _SUMMARY


def _shortened(text: str) -> str:
    limit = _limit(text)
    text = " ".join(text[: 2 * limit].split())
    if len(text) <= limit:
        return text
    end = max((m.end() for m in _SENTENCE_END.finditer(text[: limit + 1]) if m.end() <= limit), default=0)
    if end >= limit // 4:
        return text[:end]
    cut = text.rfind(" ", limit - 30, limit)
    return f"{text[: cut if cut > 0 else limit - 1].rstrip(',;，、；')}…"
