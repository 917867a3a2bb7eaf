"""A template from a few pages and the values wanted from them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from crawler.errors import BadInputError
from crawler.html.page import Page
from crawler.html.strings import squeeze
from crawler.templates.candidates import COUNTED, NAMED, bare, candidates, form_of, places_of
from crawler.templates.fields import Field
from crawler.templates.pointing import Clicked, scope_for
from crawler.templates.selectors import Selector
from crawler.templates.shapes import common_pattern
from crawler.templates.template import Example, Template
from crawler.templates.texts import COLONS, Scope, recurring_texts

_MOST_CANDIDATES = 600
_MOST_SELECTORS = 4
_SEEDS = 6


@dataclass(slots=True)
class _Lesson:
    """One example page, for one field."""

    title: str
    scope: Scope
    values: list[str]
    invented: frozenset[str]
    """Texts that `scope` has in place of the page's own."""


@dataclass(slots=True)
class _Trial:
    """A selector, and what it finds on each example, without white space."""

    selector: Selector
    cost: float
    found: list[frozenset[str]]


def learn(examples: Iterable[Example], name: str, url: str | None) -> Template:
    lessons: dict[str, list[_Lesson]] = {}
    urls = []
    for number, example in enumerate(examples, 1):
        page, wanted = _checked(number, example)
        scope = Scope(page.tree, page.text)
        urls += [page.url] if page.url else []
        for field, values in wanted.items():
            title = f"example {number}" + (f" ({page.url})" if page.url else "")
            own = scope_for(page, values) if any(isinstance(one, Clicked) for one in values) else scope
            invented = frozenset(own.counts.keys() - scope.counts.keys())
            lessons.setdefault(field, []).append(_Lesson(title, own, values, invented))
    if not any(lesson.values for field in lessons.values() for lesson in field):
        raise BadInputError("learning needs at least one example page with a value to find")
    missing = [
        f"{lesson.title}, field {field!r}: {value!r:.80}"
        for field in lessons
        for lesson in lessons[field]
        for value in lesson.values
        if not places_of(value, lesson.scope)
    ]
    if missing:
        raise BadInputError(f"not found on its page: {'; '.join(missing[:10])}")
    if url is None:
        url = common_pattern(urls) if urls else ""
    Selector(regex=url).check()
    warnings: list[str] = []
    fields = {field: _learn_field(field, lessons[field], warnings) for field in lessons}
    return Template(name, url, fields, warnings=tuple(warnings))


def _checked(number: int, example: Example) -> tuple[Page, dict[str, list[str]]]:
    match example:
        case (bytes() | str() | Page() as html, Mapping() as wanted):
            fields = {}
            for field, given in wanted.items():
                values = given if isinstance(given, list | tuple | set) else [] if given is None else [given]
                fields[str(field)] = [text for value in values if (text := _squeezed(value))]
            return html if isinstance(html, Page) else Page(html), fields
    raise BadInputError(f"example {number} must be a pair: (html, {{'field': ['value', ...]}})")


def _squeezed(value: object) -> str:
    text = squeeze(str(value))
    return Clicked.of(text, value.at) if isinstance(value, Clicked) else text


def _learn_field(name: str, lessons: list[_Lesson], warnings: list[str]) -> Field:
    wanted = [frozenset(map(bare, lesson.values)) for lesson in lessons]
    trials = _try_all(name, lessons)
    if not trials:
        warnings.append(f"field {name!r}: no example shows where it is")
        return Field(())
    exact = [trial for trial in trials if trial.found == wanted]
    if exact:
        chosen, combine = [exact[0], *_spare(exact)], False
    else:
        plans = [(_cover(trials, wanted, combine), combine) for combine in (False, True)]
        chosen, combine = max(plans, key=lambda plan: _merit(plan[0], plan[1], wanted))
    for lesson, found, values in zip(lessons, _outcome(chosen, combine), wanted, strict=True):
        if found != values:
            warnings.append(
                f"field {name!r}: on {lesson.title} the best rule misses {len(values - found)} of "
                f"{len(values)} values and finds {len(found - values)} others"
            )
    many = any(len(values) > 1 for values in wanted)
    return Field(tuple(trial.selector for trial in chosen), many=many, combine=combine)


def _costs(name: str, lessons: list[_Lesson]) -> dict[Selector, float]:
    values = {value for lesson in lessons for value in lesson.values}
    scopes = [lesson.scope for lesson in lessons]
    labels = {text for text in recurring_texts(scopes, 1) if text[-1] in COLONS}
    recurring = recurring_texts(scopes, min(len(scopes), 2))
    if len(scopes) == 1:  # Nothing shows which texts recur, but the headline will not.
        recurring -= {piece.text for piece in scopes[0].pieces if piece.holder.tag == "h1"}
    labels = (labels | recurring).difference(values, *(lesson.invented for lesson in lessons))
    # Values that differ only in their numbers, as phones do, can be told from their neighbours by that.
    forms = set(map(form_of, values))
    form = f"^{forms.pop()}$" if len(forms) == 1 and len(values) > 1 else None
    costs: dict[Selector, float] = {}
    for lesson in lessons[:_SEEDS]:
        for value in dict.fromkeys(lesson.values[:_SEEDS] + lesson.values[-1:]):
            places = places_of(value, lesson.scope)
            whole = {place for place in places if bare(place.text) == bare(value)}
            found = [
                (selector, cost + (5 if whole and place not in whole else 0))
                for place in places
                for selector, cost in candidates(name, value, place, lesson.scope, labels)
            ]
            if form:
                found += [(replace(rule, regex=form), cost + 1) for rule, cost in found if not rule.regex]
            found.sort(key=lambda candidate: candidate[1])
            last_resorts = [
                candidate for candidate in found if (candidate[0].xpath or "").startswith("/html")
            ]
            for selector, cost in found[: _MOST_CANDIDATES // min(len(lesson.values), 3)] + last_resorts[:12]:
                costs[selector] = min(cost, costs.get(selector, cost))
    return costs


def _try_all(name: str, lessons: list[_Lesson]) -> list[_Trial]:
    """Every candidate that finds something wanted, the cheapest first."""
    costs = _costs(name, [lesson for lesson in lessons if lesson.values])
    wanted = [frozenset(map(bare, lesson.values)) for lesson in lessons]
    trials: list[_Trial] = []
    exact = 0
    for selector, cost in sorted(costs.items(), key=lambda entry: entry[1]):
        if exact and cost > COUNTED:
            break
        try:
            results = [selector.values(lesson.scope) for lesson in lessons]
        except BadInputError:  # a path too long for libxml2
            continue
        trial = _Trial(selector, cost, [frozenset(map(bare, values)) for values in results])
        if any(map(frozenset.intersection, trial.found, wanted)):
            trials.append(trial)
            exact += trial.found == wanted
    return trials


def _spare(exact: list[_Trial]) -> list[_Trial]:
    """A fallback that rests on something else, but not on position: that would fill every gap wrongly."""

    def rests_on_label(trial: _Trial) -> bool:
        return bool(trial.selector.label) or "normalize-space()=" in (trial.selector.xpath or "")

    def last_step(trial: _Trial) -> str:
        return (trial.selector.css or "").rpartition(" ")[2].removesuffix("::text")

    first = exact[0]
    for trial in exact[1:]:
        if trial.cost > COUNTED:
            break
        if rests_on_label(trial):
            if not rests_on_label(first) and trial.cost < NAMED:
                return [trial]
        elif ":nth" not in (trial.selector.css or ":nth") and last_step(trial) != last_step(first):
            return [trial]
    return []


def _outcome(chosen: Sequence[_Trial], combine: bool) -> list[frozenset[str]]:
    pages = zip(*(trial.found for trial in chosen), strict=True)
    if combine:
        return [frozenset().union(*found) for found in pages]
    return [next(filter(None, found), frozenset()) for found in pages]


def _merit(chosen: Sequence[_Trial], combine: bool, wanted: list[frozenset[str]]) -> float:
    """F1 on the examples, less a little for every selector and its cost."""
    outcome = _outcome(chosen, combine)
    right = sum(map(len, map(frozenset.intersection, outcome, wanted)))
    f1 = 2 * right / (sum(map(len, outcome)) + sum(map(len, wanted)))
    return f1 - sum(0.005 + 0.004 * trial.cost for trial in chosen)


def _cover(trials: list[_Trial], wanted: list[frozenset[str]], combine: bool) -> list[_Trial]:
    """Several selectors, where the examples have several layouts or the values stand in several places."""
    distinct = list({tuple(trial.found): trial for trial in reversed(trials)}.values())[::-1]
    clean = [trial for trial in distinct if all(map(frozenset.issubset, trial.found, wanted))]
    plans = []
    for pool in (distinct, clean):
        for start in sorted(pool, key=lambda trial: -_merit([trial], combine, wanted))[:5]:
            chosen = [start]
            while len(chosen) < _MOST_SELECTORS:
                longer = [plan for trial in pool for plan in ([*chosen, trial], [trial, *chosen])]
                best = max(longer, key=lambda plan: _merit(plan, combine, wanted))
                if _merit(best, combine, wanted) <= _merit(chosen, combine, wanted):
                    break
                chosen = best
            plans.append(chosen)
    return max(plans, key=lambda plan: _merit(plan, combine, wanted))
