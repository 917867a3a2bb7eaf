"""Keywords and a summary: the page's own where they are about this page, else drawn from its text."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from crawler.extraction.metadata.language import CJK
from crawler.text import fold, words
from crawler.text.stop_words import stop_words

KEYWORDS = 10
_MOST_KNOWN = 10_000
_SAMPLE = 1200
_CJK_SAMPLE = 400
_SEARCHED = 6000
_SUMMARY = 300
_CJK_SUMMARY = 140
_HAS_CJK = re.compile(f"[{CJK}]")
_TERM = re.compile(rf"(?=([{CJK}]{{2}}))|([^\W{CJK}]{{4,}})")
_EVERYDAY_WORDS = """
    one two three first last new use used uses using get make made like well way example section chapter see
    need want know time year years often usually always already still really different following several
    记者 报道 日电 今天 昨天 昨日 今年 去年 近日 日前 认为 介绍 了解 需要 使用 问题 情况
    方面 相关 有关 开始 成为"""
_EVERYDAY = frozenset(_EVERYDAY_WORDS.split())
_LIST_SEPARATOR = re.compile(r"[,;，；、|]")
_SENTENCE_MARKS = tuple('.!?:"。！？：”」')
_SENTENCE_END = re.compile(
    r"[。！？][”’」』）]?|[.!?](?<!\b[A-Z].)(?<!\b[DM]r.)(?<!\be\.g.)(?<!\bi\.e.)[\"”’)]?(?= |$)"
)


def own_keywords(listed: Iterable[str], title: str, text: str) -> list[str]:
    """The listed keywords, if they describe this page. A list for the whole site is mostly absent from it."""
    keywords: dict[str, str] = {}
    for line in listed:
        parts = _LIST_SEPARATOR.split(line)
        for part in line.split() if len(parts) == 1 and _HAS_CJK.search(line) else parts:
            part = part.strip()
            if 1 < len(part) <= (16 if _HAS_CJK.search(part) else 50) and not part.isdigit():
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
    scores: dict[str, int] = {}
    spelling: dict[str, str] = {}
    known = _known_words(lang)
    if len(known) > _MOST_KNOWN:
        known.clear()
    for word, count in counts.items():
        if (weighed := known.get(word)) is None:
            if len(word) > 30:
                continue
            weighed = known[word] = _weighed(word, lang)
        name, weight = weighed
        if weight:
            spelling.setdefault(name, word)
            scores[name] = scores.get(name, 0) + count * weight
    return [spelling[name] for name in sorted(scores, key=scores.__getitem__, reverse=True)[:KEYWORDS]]


@lru_cache(maxsize=8)
def _known_words(lang: str | None) -> dict[str, tuple[str, int]]:
    """What `_weighed` has said. It is asked so often that keeping an order of last use would double the cost."""
    return {}


def _weighed(word: str, lang: str | None) -> tuple[str, int]:
    """What the spellings of a word share, and its weight. Long and capitalised words tend to be rare."""
    name = fold(word)
    if word[0].isdigit() or name in stop_words(lang) or name in stop_words("en") or name in _EVERYDAY:
        return name, 0
    if _HAS_CJK.match(word):
        is_word = len(word) > 1 and not "\u3041" <= word[0] <= "\u3096"  # hiragana spells the grammar
        return name, min(2 * len(word) + 1, 9) * is_word
    if len(word) < (2 if word.isupper() else 3 if word.isascii() else 4):
        return name, 0
    return name.removesuffix("s"), min(len(word), 7) + 2 * word[0].isupper()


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
