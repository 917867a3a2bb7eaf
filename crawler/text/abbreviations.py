"""Abbreviations: the names and definitions that a text offers, and how well a name fits a short form."""

import re
from collections.abc import Iterator, Sequence

from crawler.text.analyser import Analyser
from crawler.text.scripts import HAN, HAN_RUN
from crawler.text.stop_words import stop_words

LONGEST_NAME = 20
_NAME_ENDINGS = tuple(
    """
    公司 集团 银行 大学 学院 中学 小学 学校 医院 法院 检察院 研究院 研究所 科学院 委员会 协会
    学会 联合会 基金会 大会 运动会 博览会 交易会 交易所 组织 联盟 中心 办公室 管理局 总局 出版社
    电视台 铁路 公路 机场
    """.split()  # noqa: SIM905
)
_COUNTRY = ("中国", "中华", "全国", "国家")
_NAME_END = re.compile(f"(?:{'|'.join(_NAME_ENDINGS)})(?![^|])")
_NAME_WORDS = 4
_CHINESE_DEFINITION = re.compile(
    f"(?:简称|下称|缩写)[为作]?[: ]{{0,2}}[\"'“‘「『]?([{HAN}]{{2,8}})(?![{HAN}])"
)
_NAME_BEFORE = re.compile(f'([{HAN}]+?)["”」》]?[ (,]{{0,3}}(?:以下|下文|中文|通常|一般|常|又|也)?$')
_INITIALS = re.compile(r"\(([a-z]{2,8})\)")

# What `fit` takes off.
_DROPPED = 1.0
_DROPPED_LIGHTLY = 0.4
_NO_ORGANISATION = 0.3
_NOT_INITIAL = 0.4
_EXTRA_CHARACTER = 0.2
_PER_CHARACTER = 0.02


def names(pieces: Sequence[str]) -> set[str]:
    """Long words, and runs of words that end like an organisation's name, in a folded text's pieces."""
    found = {word for word in pieces if 3 < len(word) <= LONGEST_NAME and HAN_RUN.fullmatch(word)}
    stop, joined = stop_words("zh"), "|".join(pieces)
    for ending in _NAME_END.finditer(joined):
        name, *before = joined[max(ending.end() - 2 * LONGEST_NAME, 0) : ending.end()].split("|")[::-1]
        for word in before[:_NAME_WORDS]:
            name = word + name
            if len(word) < 2 or word in stop or len(name) > LONGEST_NAME or not HAN_RUN.fullmatch(name):
                break
            found.add(name)
    return found


def is_organisation(name: str) -> bool:
    return name.endswith(_NAME_ENDINGS)


def openings(name: str) -> list[int]:
    """Where in `name` an abbreviation is likely to take its first character, as 央行 does in 中央银行."""
    return [0, *[1] * is_organisation(name), *[2] * name.startswith(_COUNTRY)]


def definitions(folded: str, analyser: Analyser) -> Iterator[tuple[str, str]]:
    """(short, full) for each 中国工商银行(简称工行) and World Health Organization (WHO) in a folded text."""
    for match in () if folded.isascii() else _CHINESE_DEFINITION.finditer(folded):
        short, full = match[1], ""
        before = _NAME_BEFORE.search(folded[max(match.start() - 30, 0) : match.start()])
        for word in reversed(analyser.segment(before[1]) if before else ()):
            full = word + full
            if in_order(short, full):
                if short not in full:
                    yield short, full
                break
    for match in _INITIALS.finditer(folded):
        words = re.findall(r"[^\W\d_]+", folded[max(match.start() - 150, 0) : match.start()])
        if spelt := _spelt_out(match[1], words):
            yield match[1], spelt


def fit(short: str, words: Sequence[str]) -> float | None:
    """How well `short` abbreviates the name made of `words`: 0 at best, less when worse, None if it cannot.

    People take a character from every word, mostly its first, and seldom leave out a word other than
    the country. Above all they shorten the names of organisations.
    """
    best = {0: 0.0}  # characters of `short` accounted for -> score
    for word in words:
        dropped = _DROPPED_LIGHTLY if len(word) == 1 or word in _COUNTRY else _DROPPED
        following = {used: score - dropped for used, score in best.items()}
        for used, score in best.items():
            for end in range(used + 1, min(used + len(word), len(short)) + 1):
                taken = short[used:end]
                if not in_order(taken, word):
                    break
                value = score - _EXTRA_CHARACTER * (len(taken) - 1) - _NOT_INITIAL * (word[0] != taken[0])
                following[end] = max(value, following.get(end, value))
        best = following
    if len(short) not in best:
        return None
    name = "".join(words)
    return best[len(short)] - _PER_CHARACTER * len(name) - _NO_ORGANISATION * (not is_organisation(name))


def in_order(short: str, full: str) -> bool:
    remaining = iter(full)
    return all(character in remaining for character in short)


def _spelt_out(initials: str, words: list[str]) -> str | None:
    """The last few of `words`, if their initials are `initials`. Stop words need not give theirs."""
    left = initials
    for at in range(len(words) - 1, -1, -1):
        stop = words[at] in stop_words()
        if words[at][0] == left[-1] and not (stop and len(left) == 1):
            left = left[:-1]
            if not left:
                return " ".join(words[at:])
        elif left == initials or not stop:
            break
    return None
