"""The queries to put to one search form, each chosen from the answers so far."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, product, zip_longest
from statistics import fmean
from typing import NamedTuple

from crawler.forms.keywords import Keywords, terms_of
from crawler.forms.search_form import choices, query_field, widest
from crawler.html.forms.form import Form
from crawler.lists.queries import Hit, Values
from crawler.text import words
from crawler.text.scripts import has_han

NONSENSE = "qzxvkjwq"
"""The probe: a word that nothing matches shows what a page has besides results."""
PATIENCE = 15
"""Queries in a row that find nothing new."""
VOCABULARY = 3000
"""Words kept with a form, to tell which questions fit it."""
_FIRST_TRIES = 25
_COMMON = {
    True: "的 中国 发展 工作 一 中 大 人 公司 研究 年 20",
    False: "the new time data one information and a e 20",
}
_LEAST_CAP = 5


class _Answer(NamedTuple):
    values: Values
    hits: int
    new: int


class Harvest:
    """Give it each query's hits with `learn`, in order. It can be rebuilt from those at any time."""

    def __init__(self, form: Form, page_text: str) -> None:
        field = query_field(form)
        self._field = field.name if field else None
        self._choices, self._widest = choices(form), widest(form)
        self._sent = dict(form.pairs(self._widest))
        self._page_words = page_words(page_text)
        common = _COMMON[has_han(page_text) or form.encoding.startswith(("gb", "big5"))].split()
        self._openers = [w for pair in zip_longest(self._page_words[:12], common) for w in pair if w]
        self._answers: list[_Answer] = []
        self._asked: set[frozenset[tuple[str, str]]] = set()
        self._found: set[str] = set()
        self.keywords = Keywords()

    @property
    def queries(self) -> int:
        return len(self._answers)

    @property
    def results(self) -> int:
        return len(self._found)

    @property
    def cap(self) -> int | None:
        """The most results that the site shows, once two queries have stopped at that number."""
        counts = [answer.hits for answer in self._answers]
        most = max(counts, default=0)
        return most if most >= _LEAST_CAP and counts.count(most) > 1 else None

    def is_probe(self, values: Values) -> bool:
        return values.get(self._field or "") == NONSENSE

    def learn(self, values: Values, hits: Sequence[Hit]) -> list[Hit]:
        """Returns the hits that are new."""
        distinct = {} if self.is_probe(values) else {hit.id: hit for hit in hits}
        new = [hit for hit in distinct.values() if hit.id not in self._found]
        if list(values) == [self._field]:
            self.keywords.asked(values[self._field or ""], len(distinct))
        for hit in distinct.values():
            self.keywords.found(hit.id, self.queries, hit.title)
        for hit in new:
            self.keywords.read(hit.id, hit.text)
        self._found.update(distinct)
        self._asked.add(frozenset(values.items()))
        self._answers.append(_Answer(values, len(distinct), len(new)))
        return new

    def next(self) -> Values | None:
        """None when nothing new is to be expected."""
        if self._field is None:
            return self._unasked(self._combinations()) if self._barren(self._answers) < 2 * PATIENCE else None
        if not self._found:
            openers = [NONSENSE, *self._openers[:2], "", *self._openers[2:]]
            tries = self.queries < _FIRST_TRIES
            return self._unasked({self._field: word} for word in openers) if tries else None
        plain = [answer for answer in self._answers if len(answer.values) == 1]
        worth = fmean(answer.new for answer in plain[-5:])
        word = self.keywords.best(self.cap, self._growth(plain)) if self._barren(plain) < PATIENCE else None
        if narrowed := self._unasked(self._narrowings(plain, worth if word else 0.0)):
            return narrowed
        if frozenset({(self._field, "")}) not in self._asked:
            return {self._field: ""}
        return {self._field: word} if word else None

    def _unasked(self, candidates: Iterator[Values]) -> Values | None:
        return next((values for values in candidates if frozenset(values.items()) not in self._asked), None)

    def _barren(self, answers: Sequence[_Answer]) -> int:
        return next((n for n, answer in enumerate(reversed(answers)) if answer.new), len(answers))

    def _growth(self, plain: Sequence[_Answer]) -> float:
        """Capture and recapture: results that are half new come from twice as many as were found."""
        recent = [answer for answer in plain if answer.hits][-6:]
        hits, new = sum(answer.hits for answer in recent), sum(answer.new for answer in recent)
        return (hits + 1) / (hits - new + 1) * max(1.0, self.results / max(len(self.keywords), 1))

    def _combinations(self) -> Iterator[Values]:
        """Each option alone, and then together."""
        alone = ({name: value} for name, values in self._choices.items() for value in values)
        together = (
            dict(zip(self._choices, values, strict=True)) for values in product(*self._choices.values())
        )
        return chain(alone, together)

    def _narrowings(self, plain: Sequence[_Answer], to_beat: float) -> Iterator[Values]:
        """Earlier queries with each option of a select, for as long as that finds more than keywords do."""
        cap = self.cap
        for name, options in self._choices.items():
            tried = [answer.new for answer in self._answers if name in answer.values]
            recent = tried[-max(4, min(len(options), 12)) :]
            if len(tried) >= 4 and fmean(recent) <= to_beat:
                continue
            # Without an option for "all", a query has seen only the part that the default shows.
            cut = [a for a in plain if a.hits and (a.hits == cap or name not in self._widest)]
            for answer in sorted(cut, key=lambda answer: any(answer.values.values())):
                yield from (
                    answer.values | {name: value} for value in options if value != self._sent.get(name)
                )

    def vocabulary(self, most: int) -> list[str]:
        """The words of the results and of the form's page, the most telling first."""
        frequency, size = self.keywords.frequency, len(self.keywords)
        ranked = [word for word, _ in frequency.most_common(2 * most) if len(word) > 1]
        # What nearly every document says is the site's own wording, which its page has too.
        ranked.sort(key=lambda word: size >= 10 and frequency[word] > 0.9 * size)
        mixed = (word for pair in zip_longest(ranked, self._page_words) for word in pair if word)
        return list(dict.fromkeys(mixed))[:most]


_OF_ANY_FORM = frozenset("search find home login 搜索 检索 查询 站内 首页 登录 关键词 关键字".split())  # noqa: SIM905


def page_words(text: str) -> list[str]:
    """The words of a form's page, the most frequent first."""
    terms = set(terms_of(text)) - _OF_ANY_FORM
    counts = Counter(word for word in map(str.lower, words(text)) if word in terms and len(word) > 1)
    return [word for word, _ in counts.most_common()]
