"""Footnotes: the marks in the text, and the blocks that they refer to."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from crawler.extraction.body.blocks import LINK_SHIFT, NOTE, RAISED, Block, Layout
from crawler.extraction.body.runs import without
from crawler.html.page import Element
from crawler.html.visibility import HEADINGS

LABEL = re.compile(
    r"\s*[\[(（〔]?\s*(\d{1,3}|[a-z]|[*†‡]{1,3}|(?:note|nb|注|註) ?\d{1,3})\s*[\])）〕]?[.:]?\s*"
)
_NOTE_NAME = re.compile(r"(?<![a-z])(?:fn|ftn|edn|en\d)|foot|note|cite", re.I)
_MARK_ID = re.compile(r"(footnote|fn)[-_]?ref([-_:]?\d+)")
_NOTES_HEADING = re.compile(r"(?:(?:foot|end) ?notes|notes|references|注释|註釋|脚注|参考文献)[:：]?", re.I)
_MOST_BLOCKS = 20  # a link to more leads to a section
# What stands before an exponent: a number, a variable or a unit.
_BASE = re.compile(r"(?:\d|(?<![^\W\d])(?:[A-Za-zα-ω]|[ckmdµn]m|ft|in|mi|sin|cos))$")


@dataclass(slots=True)
class Note:
    label: str
    places: range  # of its blocks
    marks: list[int] = field(default_factory=list)  # the runs that refer to it


def mark_text(link: Element, href: str, is_raised: bool) -> str | None:
    """The text of a link within the page, if it looks like a footnote's mark and unlike "see section 3"."""
    if len(link) > 3 or len(link.text or "") > 16 or href.endswith("#"):
        return None
    text = "".join(map(str, link.itertext())) if len(link) else link.text or ""
    if len(text) > 40 or not LABEL.fullmatch(text):
        return None
    names = f"{href.partition('#')[2]} {link.get('class', '')} {link.get('role', '')}"
    is_mark = is_raised or "[" in text or _NOTE_NAME.search(names) or link.find("sup") is not None
    is_bracketed = text.isdecimal() and (link.tail or "").startswith("]")
    return text if is_mark or is_bracketed else None


def scripted_target(link: Element) -> str | None:
    """A mark that scrolls by script is named after its note: `footnoteref-1` leads to `#footnote-1`."""
    found = _MARK_ID.fullmatch(link.get("id", ""))
    return found and f"#{found[1]}{found[2]}"


def with_footnotes(layout: Layout, blocks: list[Block]) -> tuple[list[Block], dict[int, str]]:
    """The blocks with the notes that they refer to, wherever those stand, and the label of each note's blocks.

    The second is keyed by a block's first run. The marks get the style NOTE, and the notes lose their own numbers.
    """
    starts = [block.start for block in layout.blocks]
    chosen = {block.start: block for block in blocks}
    labels: dict[int, str] = {}
    used: set[str] = set()
    last = -_MOST_BLOCKS
    for note in _notes(layout, starts):
        marks = [run for run in note.marks if starts[bisect_right(starts, run) - 1] in chosen]
        if not marks or note.places[0] <= last:
            continue
        label = note.label if note.label not in used and note.label.isalnum() else f"n{len(used) + 1}"
        used.add(label)
        own = [layout.blocks[place] for place in note.places]
        own[0] = _without_label(layout, own[0], note.label)
        if not any(block.text for block in own):
            continue
        chosen |= {block.start: block for block in own}
        labels |= {block.start: label for block in own}
        # Between two notes stands more of the first, and above them their heading.
        before = layout.blocks[note.places[0] - 1]
        if note.places[0] - last <= 4 and not any(
            layout.blocks[at].linked for at in range(last + 1, note.places[0])
        ):
            for block in layout.blocks[last + 1 : note.places[0]]:
                chosen.setdefault(block.start, block)
        elif layout.boxes[before.box].tag in HEADINGS and not layout.boxes[own[0].box].hidden:
            chosen.setdefault(before.start, before)
        last = note.places[-1]
        for run in marks:
            _drop_brackets(layout.runs, run)
            layout.styles[run] = NOTE | len(layout.elements) << LINK_SHIFT
            layout.labels[len(layout.elements)] = label
            layout.elements.append(layout.elements[0])
    return [chosen[start] for start in sorted(chosen)], labels


def _drop_brackets(runs: list[str], mark: int) -> None:
    """Those that stand around a mark's link."""
    if 0 < mark < len(runs) - 1 and runs[mark - 1].endswith("[") and runs[mark + 1].startswith("]"):
        runs[mark - 1], runs[mark + 1] = runs[mark - 1][:-1], runs[mark + 1][1:]


def _listed_notes(layout: Layout, after: int) -> Iterator[tuple[str, range]]:
    """The items of a numbered list under a heading such as "Notes", with their numbers."""
    blocks, boxes = layout.blocks, layout.boxes
    for place in range(after, len(blocks) - 1):
        if boxes[blocks[place].box].tag in HEADINGS and _NOTES_HEADING.fullmatch(blocks[place].text):
            at, number = place + 1, 1
            while at < len(blocks):
                item = blocks[at].box
                item = item if boxes[item].tag == "li" else boxes[item].parent
                holder = boxes[boxes[item].parent]
                if boxes[item].tag != "li" or holder.tag != "ol" or holder.start != place + 1:
                    break
                if holder.element.get("start", "1") != "1":
                    break
                yield str(number), range(at, layout.ends[item])
                at, number = layout.ends[item], number + 1
            if number > 1:
                return


def _notes(layout: Layout, starts: list[int]) -> list[Note]:
    notes: dict[int, Note] = {}
    loose: dict[str, list[int]] = {}
    for run, fragment in layout.marks.items():
        found = LABEL.fullmatch(layout.runs[run])
        target = layout.ids.get(fragment, layout.ids.get(unquote(fragment))) if fragment else None
        if found is None or not starts or run < starts[0]:
            continue
        label = found[1].replace(" ", "")
        if target is None:
            if not fragment and _may_refer(layout, run, layout.blocks[bisect_right(starts, run) - 1]):
                loose.setdefault(label, []).append(run)
        elif target > run and (places := _extent(layout, starts, target, label)) and starts[places[0]] > run:
            notes.setdefault(places[0], Note(label, places)).marks.append(run)
    # Without links, notes are told by their numbers, which begin at the beginning.
    if "1" in loose or "*" in loose:
        for place in range(bisect_right(starts, min(loose.get("1") or loose["*"])), len(starts)):
            block = layout.blocks[place]
            run = block.start + (block.end > block.start + 1 and not layout.runs[block.start].strip())
            found = LABEL.fullmatch(layout.runs[run]) if layout.styles[run] > 0 else None
            if found and place not in notes and len(block.text) > len(found[0]) + 8:
                is_set_off = layout.styles[run] & RAISED or layout.styles[run] < 1 << LINK_SHIFT
                marks = [mark for mark in loose.get(found[1], ()) if mark < block.start]
                if marks and is_set_off and layout.boxes[block.box].tag in ("p", "div", "li", "aside"):
                    notes[place] = Note(found[1], range(place, place + 1), marks)
                    del loose[found[1]]
    if "1" in loose:
        for label, places in _listed_notes(layout, bisect_right(starts, loose["1"][0])):
            if marks := [mark for mark in loose.get(label, ()) if mark < starts[places[0]]]:
                notes.setdefault(places[0], Note(label, places, marks))
    return [notes[place] for place in sorted(notes)]


def _may_refer(layout: Layout, run: int, block: Block) -> bool:
    """Whether a raised number is neither an exponent nor an isotope's mass."""
    before = layout.runs[run - 1][-6:] if run > block.start else ""
    after = layout.runs[run + 1][:1] if run + 1 < block.end else ""
    return bool(before) and not _BASE.search(before) and not (before[-1].isspace() and after.isupper())


def _extent(layout: Layout, starts: list[int], target: int, label: str) -> range:
    """The blocks of the note that begins at a run; none if that is in the middle of a paragraph, or a heading."""
    place = bisect_right(starts, target) - 1
    place += layout.blocks[place].end <= target
    if place == len(starts) or target - starts[place] > 3:
        return range(0)
    block = layout.blocks[place]
    lead = "".join(layout.runs[block.start : target]).strip()
    tag = layout.boxes[block.box].tag
    is_heading = tag in HEADINGS and block.text != f"({label})"  # Texinfo sets a note's number as one
    if (lead not in ("", "[") and not LABEL.fullmatch(lead)) or is_heading or tag == "pre":
        return range(0)
    end, number = place + 1, block.box
    while number and (box := layout.boxes[number]).start == place and box.tag not in ("ol", "ul", "dl"):
        if box.tag == "li" or layout.ids.get(box.element.get("id") or "#") == target:
            end = layout.ends[number]
            break
        number = box.parent
    if (
        end == place + 1 < len(starts)
        and (found := LABEL.fullmatch("".join(layout.runs[block.start : block.end])))
        and found[1] == label
    ):
        end += 1
    return range(place, end if end - place <= _MOST_BLOCKS else place)


def _without_label(layout: Layout, block: Block, label: str) -> Block:
    runs = layout.runs[block.start : block.end]
    found = LABEL.match("".join(runs[:6]))
    if found is None or found[1].replace(" ", "") != label:
        return block
    # A note may open with a number of its own: "2 million" in note 2.
    stands_alone = found[1] in map(str.strip, runs[:3])
    is_decimal = found[0].endswith((".", ":")) and found.string[found.end() :][:1].isdigit()
    if stands_alone or (found[0].strip() != found[1] and not is_decimal):
        return without(layout, block, [found.span()])
    return block
