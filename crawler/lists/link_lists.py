"""The main list of links on a page: headlines, products, search results."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from statistics import median

from crawler.html.dates import find_date
from crawler.html.handlers import ACTION, code_of, real_href
from crawler.html.nodes import lines_of, text_of
from crawler.html.page import Element, Page
from crawler.html.strings import squeeze
from crawler.html.visibility import HEADINGS
from crawler.lists.outline import Outline, size_of
from crawler.lists.paging import Pager
from crawler.lists.posts import is_author

_FRAGMENT = re.compile(r"#(?![!/]).*")  # #/ and #! are the pages of a script
_NAMES_A_ROW = re.compile(r"""\(\s*(?:this\s*,\s*)?(?:['"]|[1-9])|location""")
_IN_PLACE = re.compile(
    r"toggle|expand|collaps|accordion|tabs?\b|switch|copy|play|sort|filter|scroll|alert", re.I
)
_SHORT_DATE = re.compile(r"\b[01]\d-[0-3]\d\b")
_CUT = re.compile(r"\s*(?:\.{2,}|…+|。{3})$")
_LEAST_ROWS = 3
_MOST_RIVALS = 12


@dataclass(slots=True)
class LinkList:
    """`links` and the `rows` around them are indexes of the outline, in document order."""

    links: list[int]
    rows: list[int]
    score: float
    in_boilerplate: bool
    whole: "LinkList | None" = None
    """Itself together with the page's other main lists."""


def main_list(page: Page, outline: Outline, pager: Pager | None = None) -> LinkList | None:
    groups: dict[int, list[int]] = defaultdict(list)
    for i, tag in enumerate(outline.tag):
        if (
            (tag == "a" or outline.onclick[i] is not None)
            and _leads_somewhere(outline, i)
            and _title_size(outline, i)
        ):
            groups[outline.path[i]].append(i)
    # An icon that stands beside the titles is not one of them.
    for path, links in groups.items():
        worded = [i for i in links if outline.size[i]]
        groups[path] = worded if 2 * len(worded) >= len(links) else links
    rivals = [links for links in groups.values() if len(links) >= _LEAST_ROWS - 1]
    rivals.sort(key=lambda links: -sum(_worth(outline, i) for i in links))
    turns = (pager or Pager(page)).turns if rivals else {}
    for links in rivals[:_MOST_RIVALS] if turns else ():
        # A pager may have the same tags above it as the rows that it follows.
        rows = len(links)
        while rows and page.absolute(outline.elements[links[rows - 1]].get("href", "")) in turns:
            rows -= 1
        del links[rows or len(links) :]
    lists = [
        _weigh(outline, links)
        for rival in rivals[:_MOST_RIVALS]
        for region in _regions(outline, rival)
        for links in _columns(outline, region)
        if len(links) >= _LEAST_ROWS - 1
    ]
    best = max(lists, key=lambda found: found.score, default=None)
    return replace(best, whole=_with_peers(outline, best, lists)) if best else None


def _leads_somewhere(outline: Outline, i: int) -> bool:
    """A link, or an element whose handler is told which row it is."""
    element = outline.elements[i]
    if outline.tag[i] == "a":
        href = real_href(element)
        if href and not href.startswith(("mailto:", "tel:")):
            return True
    elif outline.linked[i]:
        return False
    code = code_of(element)
    return (
        _NAMES_A_ROW.search(code) is not None
        and not (ACTION.search(code) or _IN_PLACE.search(code))
        and outline.size[i] >= 8
    )


def _with_peers(outline: Outline, best: LinkList, lists: list[LinkList]) -> LinkList:
    """Adds the page's other main lists: those apart from it whose rows are dated as its own are."""
    if best.in_boilerplate or len(lists) < 2 or not _is_dated(outline, best):
        return best
    taken = [best]
    for other in sorted(lists, key=lambda found: -found.score):
        is_apart = all(
            other.rows[0] >= outline.end[one.rows[-1]] or outline.end[other.rows[-1]] <= one.rows[0]
            for one in taken
        )
        is_alike = other.score / len(other.links) >= 0.5 * best.score / len(best.links)
        is_main = (
            not other.in_boilerplate and other.score >= 0.3 * best.score and len(other.links) >= _LEAST_ROWS
        )
        if is_apart and is_alike and is_main and _is_dated(outline, other):
            taken.append(other)
    taken.sort(key=lambda found: found.rows[0])
    links, rows = [i for one in taken for i in one.links], [i for one in taken for i in one.rows]
    return LinkList(links, rows, best.score, False)


def _is_dated(outline: Outline, found: LinkList) -> bool:
    texts = (text_of(outline.elements[row], 300, " ") for row in found.rows[:3])
    return all(find_date(text) or _SHORT_DATE.search(text) for text in texts)


def _target(element: Element) -> str:
    return real_href(element) or code_of(element)


def title_of(link: Element) -> str:
    """The link's heading, else its text, else what describes its picture."""
    image = next(link.iterdescendants("img"), None) if len(link) else None
    described = link.get("title") or (image.get("alt", "") if image is not None else "")
    if link.tag in ("tr", "li", "div") and next(link.iter(*HEADINGS), None) is None:
        shown = max(lines_of(link), key=size_of, default="")
    else:
        shown = text_of(next(link.iter(*HEADINGS), link)) or text_of(link)
    whole = squeeze(described)
    # Sites cut a long title, with dots or without, and keep the whole of it in the attribute.
    start = _CUT.sub("", shown)
    is_cut = len(whole) > len(start) and whole.startswith(start) and (start != shown or size_of(start) >= 30)
    return whole if is_cut or not shown else shown


def _title_at(outline: Outline, i: int) -> str:
    """`title_of`, without a look at the tree for a link that is text alone."""
    link, text = outline.elements[i], outline.text[i]
    if outline.tag[i] == "a" and not len(link) and not link.get("title"):
        return squeeze(text or "")
    return title_of(link)


def _title_size(outline: Outline, i: int) -> int:
    return outline.size[i] or size_of(title_of(outline.elements[i])) // 3


def _worth(outline: Outline, i: int) -> float:
    """A menu's entries are a word or two, so the first letters of a link count for little."""
    size = min(_title_size(outline, i), 120)
    return (size - 0.7 * min(size, 16)) * (0.15 if outline.aside[i] else 1)


def _regions(outline: Outline, links: list[int]) -> list[list[int]]:
    """Splits links with the same tags above them where they stand in boxes of different kinds.

    Boxes of one kind (a list cut up by day, the rows of a grid) stay together, and so do rows that are
    merely marked apart (odd, sticky, promoted).
    """
    holders = {link: outline.parent[row] for link, row in zip(links, outline.rows(links), strict=True)}
    counts = Counter(holders.values())
    kinds: dict[tuple[str, ...], list[int]] = defaultdict(list)
    signatures = {holder: _box_kind(outline, holder) for holder in counts}
    for link in links:
        kinds[signatures[holders[link]]].append(link)
    return list(kinds.values())


def _box_kind(outline: Outline, i: int) -> tuple[str, ...]:
    names = []
    for _ in range(8):
        first = ((outline.classes[i] or "").split() or [""])[0]
        names.append(first.rstrip("0123456789"))
        i = outline.parent[i]
    return (*names, str(outline.aside[i]))


def _columns(outline: Outline, links: list[int]) -> list[list[int]]:
    """Rows with several such links (a section, a title, an author) give a list for each place."""
    row_of = _shared_rows(outline, links)
    if row_of is None:
        return [links]
    by_row: dict[int, list[int]] = defaultdict(list)
    for link in links:
        by_row[row_of[link]].append(link)
    by_class: dict[tuple[str, str], list[int]] = defaultdict(list)
    for link in links:
        holder = outline.elements[outline.parent[link]]
        by_class[outline.elements[link].get("class", ""), holder.get("class", "")].append(link)
    once_a_row = [same for same in by_class.values() if len({row_of[i] for i in same}) == len(same)]
    whole = [same for same in once_a_row if len(same) >= 0.9 * len(by_row)]
    longest = [max(row, key=outline.size.__getitem__) for row in by_row.values()]
    width = Counter(map(len, by_row.values())).most_common(1)[0][0]
    if all(len(row) == width for row in by_row.values()):
        return [[row[n] for row in by_row.values()] for n in range(width)]
    if whole and max(sum(outline.size[i] for i in same) for same in whole) >= 0.7 * sum(
        outline.size[i] for i in longest
    ):
        return whole
    return [longest]


def _shared_rows(outline: Outline, links: list[int]) -> dict[int, int] | None:
    """The row of each link, if the links come a few to a row and differ in role; else None."""
    above = links
    for _ in range(5):
        above = [outline.parent[i] for i in above]
        counts = Counter(above)
        if len(counts) < _LEAST_ROWS:
            return None
        if 1.5 <= len(links) / len(counts) <= 8:
            row_of = dict(zip(links, above, strict=True))
            return row_of if _differ_in_role(outline, row_of) else None
    return None


def _differ_in_role(outline: Outline, row_of: dict[int, int]) -> bool:
    places: dict[int, list[int]] = defaultdict(list)
    seen: Counter[int] = Counter()
    targets = set()
    for link, row in row_of.items():
        places[seen[row]].append(link)
        seen[row] += 1
        targets.add(_target(outline.elements[link]))
    filled = [links for links in places.values() if 2 * len(links) >= len(seen)]
    sizes = [median(outline.size[i] for i in links) for links in filled]
    classes = {
        Counter(outline.elements[i].get("class") for i in links).most_common(1)[0][0] for links in filled
    }
    return len(targets) < 0.8 * len(row_of) or max(sizes) > 1.8 * min(sizes) or len(classes) > 1


def _weigh(outline: Outline, links: list[int]) -> LinkList:
    elements = outline.elements
    first_of: dict[str, int] = {}
    for i in links:
        first_of.setdefault(_FRAGMENT.sub("", _target(elements[i])), i)
    links = list(first_of.values())
    rows = outline.rows(links)
    score = 0.0
    for link, row in zip(links, rows, strict=True):
        # What stands around a title (a date, a price, a summary) is what a menu's entry lacks.
        around = min(outline.size[row] - outline.size[link], 200) * (0.04 if outline.aside[link] else 0.3)
        if around and (
            not outline.size[link] or _is_in_a_sentence(outline, link) or is_author(elements[link])
        ):
            around *= 0.3
        score += (_worth(outline, link) + around) * (1.5 if is_title(outline, link) else 1)
    texts = {_title_at(outline, i) or i for i in links}
    score *= len(texts) / len(links)  # "Read more", over and over
    if len(links) < _LEAST_ROWS:
        score /= 2
    return LinkList(links, rows, score, 2 * sum(outline.aside[i] for i in links) > len(links))


def _is_in_a_sentence(outline: Outline, i: int) -> bool:
    link = outline.elements[i]
    before = link.getprevious()
    lead = before.tail if before is not None else outline.elements[outline.parent[i]].text
    return size_of(lead) > 5 and size_of(lead) + size_of(link.tail) > max(40, outline.size[i])


def is_title(outline: Outline, i: int) -> bool:
    near = (i, outline.parent[i], outline.parent[outline.parent[i]])
    return any(outline.tag[at] in HEADINGS or "title" in outline.names(at) for at in near) or (
        next(outline.elements[i].iter(*HEADINGS), None) is not None
    )
