"""A page cut into blocks: the stretches of text that a browser sets on lines of their own."""

from dataclasses import dataclass, field

from crawler.html.page import Element

# A run's style is these flags plus, above them, its link's place in `Layout.elements`.
# A negative style is the place of an image or a player.
BOLD, ITALIC, STRUCK, CODE, RAISED, LOWERED = 1, 2, 4, 8, 16, 32
VERBATIM = 64  # a formula or a task's box, which Markdown takes unescaped
NOTE = 128  # a footnote's mark; in place of a link, the style holds a key of `Layout.labels`
LINK_SHIFT = 8
FLAGS = (1 << LINK_SHIFT) - 1
LINE_BREAK = "\x00"  # the one character that lxml never hands over
CODE_TAGS = frozenset({"pre", "xmp", "listing", "plaintext"})
CELLS = ("td", "th")


class Box:
    """A block-level element. Boxes are numbered in document order, and box 0 holds the roots."""

    def __init__(self, element: Element, tag: str, name: str, parent: int, hidden: bool, start: int) -> None:
        self.element, self.tag, self.parent, self.hidden = element, tag, parent, hidden
        self.name = name  # its class, id, role and itemprop
        self.start = start  # its first block


class Block:
    def __init__(
        self, text: str, box: int, start: int, end: int, linked: int, emphasised: int, name: str
    ) -> None:
        self.text, self.box = text, box
        self.start, self.end = start, end  # its runs in the layout
        self.linked, self.emphasised = linked, emphasised  # characters inside links, and in bold or italics
        self.name = name  # the classes of the inline element that opens it

    def with_text(self, text: str) -> "Block":
        return Block(text, self.box, self.start, self.end, self.linked, self.emphasised, self.name)


@dataclass(slots=True)
class Layout:
    """A page as flat lists. The blocks of box `n` are `blocks[boxes[n].start : ends[n]]`."""

    boxes: list[Box] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    # Blocks of media without text, each with the number of the block that follows it.
    pictures: list[tuple[int, Block]] = field(default_factory=list)
    runs: list[str] = field(default_factory=list)
    styles: list[int] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)
    hrefs: list[str] = field(default_factory=list)
    # The run at which each element with an id begins.
    ids: dict[str, int] = field(default_factory=dict)
    # The runs that may be marks of footnotes, each with the id that it links to, if any.
    marks: dict[int, str] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)
    # The elements of tabs' panels and accordions' answers, and the blocks that open with a formula.
    panels: set[Element] = field(default_factory=set)
    formulas: list[int] = field(default_factory=list)
    # By their first runs, the true blocks of those whose counters the model sees levelled.
    levelled: dict[int, Block] = field(default_factory=dict)
