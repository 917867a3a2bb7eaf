"""Training examples: the gold pages, and variants of them that stand for pages the sets have too few of."""

import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from tldextract import TLDExtract

from benchmarks.extraction.gold import Sample
from benchmarks.extraction.manuals import MANUALS, NAVIGATION
from benchmarks.train_extractor.labels import forgive_truncation, label
from crawler.extraction.body.blocks import Block, Box, Layout
from crawler.extraction.body.counters import level_counters
from crawler.extraction.body.features import Features
from crawler.extraction.body.head import Head, read_head
from crawler.extraction.body.headline import find_headline
from crawler.extraction.body.walk import read_layout
from crawler.extraction.metadata import Metadata

# How much a page of each set counts. The GPL-licensed DAnIEL sets are for measuring only.
WEIGHTS = {
    "wcxb": 1,
    "zyte": 2,
    "magic": 2.5,
    "readability": 1,
    "fundus": 1.5,
    "fidelity": 0.7,
    "trafilatura": 1,
    "forum_records": 1,
    "link_lists": 0.7,
    "pagination": 0,  # for page types only
    "manuals": 0.7,
}
FOLDS = 5
_KINDS = {"service": "landing", "product": "landing", "documentation": "manual"}
_MANUAL_PAGES = 30
_DOMAIN = TLDExtract(suffix_list_urls=(), cache_dir=None)


@dataclass
class Example:
    sample: Sample
    title: str
    head: Head
    layout: Layout
    labels: np.ndarray
    weights: np.ndarray
    is_variant: bool = False
    features: Features = field(init=False)

    def __post_init__(self) -> None:
        headlines = find_headline(self.layout, self.title)
        self.features = Features(self.layout, headlines, self.title, self.head)

    @property
    def kind(self) -> str | None:
        if self.sample.source == "trafilatura":
            return "article"  # unlabelled, but nearly all of them are
        return _KINDS.get(self.sample.gold.get("page_type", ""), self.sample.page_type)

    @property
    def kind_weight(self) -> float:
        if self.kind is None or self.sample.source not in WEIGHTS or len(self.labels) < 3:
            return 0
        return 0.5 if self.is_variant or self.sample.source in ("pagination", "manuals", "trafilatura") else 1

    @property
    def fold(self) -> int:
        return fold_of(self.sample)


def fold_of(sample: Sample) -> int:
    """The same for all pages of a site, whichever set they are in."""
    site = _DOMAIN(sample.gold["url"].strip()).domain or sample.gold["id"]
    return zlib.crc32(site.encode()) % FOLDS


def manual_samples(root: Path) -> list[Sample]:
    """Pages of the manuals, whose generators mark the content."""
    samples = []
    for manual in (manual for manual in MANUALS if manual.trained_on):
        pages = manual.pages(root, _MANUAL_PAGES)
        if not pages:
            raise SystemExit(f"{manual.package} is not installed under {root}")
        gold = {"id": manual.package, "url": "", "page_type": "documentation", "content": manual.content}
        samples += [Sample("manuals", gold, page.body) for page in pages]
    return samples


def read_example(sample: Sample) -> Example | None:
    page = sample.page()
    layout = read_layout([page.tree], skip_menus=True)
    if not layout.blocks:
        return None
    title = Metadata(page, None).title.text or ""
    if sample.source == "manuals":
        content = read_layout(page.tree.xpath(sample.gold["content"]), page.tree.xpath(f"//*[{NAVIGATION}]"))
        sample = replace(
            sample, gold=sample.gold | {"text": "\n".join(block.text for block in content.blocks)}
        )
    # Without its elements the layout does not keep the whole tree in memory.
    boxes = [_changed(box, element=None) for box in layout.boxes]
    level_counters(layout, find_headline(layout, title))
    layout = Layout(boxes, layout.ends, layout.blocks, layout.pictures, hrefs=layout.hrefs)
    example = Example(sample, title, read_head(page), layout, np.zeros(0), np.zeros(0))
    features = example.features
    example.labels, weights = label(sample, [block.text for block in layout.blocks], features.size)
    if sample.source == "wcxb":
        forgive_truncation(example.labels, weights, features.prose, features.outline.path)
    weights[find_headline(layout, title)[:1]] = 0
    example.weights = weights * WEIGHTS.get(sample.source, 0)
    return example


def variants(example: Example, random: np.random.Generator) -> list[Example]:
    """The page with a far shorter article or thread, and now and then with meaningless class names."""
    if example.sample.page_type is None or not example.weights.any():
        return []
    made = []
    wanted = example.labels * example.features.size
    if example.kind in ("article", "forum", "manual"):
        cut = int(wanted.cumsum().searchsorted(np.exp(random.uniform(np.log(200), np.log(1500)))))
        long_ones = np.flatnonzero(wanted > 40)
        if len(long_ones) and cut + 2 < long_ones[-1]:
            kept = np.ones(len(wanted), bool)
            kept[cut + 1 : long_ones[-1] + 1] = False
            made.append(_with_only(example, kept))
    if random.random() < 0.25:
        boxes = [_changed(box, name=_scrambled(box.name)) for box in example.layout.boxes]
        blocks = [
            Block(b.text, b.box, b.start, b.end, b.linked, b.emphasised, "") for b in example.layout.blocks
        ]
        layout = replace(example.layout, boxes=boxes, blocks=blocks)
        made.append(replace(example, layout=layout, weights=example.weights / 2, is_variant=True))
    return made


def _with_only(example: Example, kept: np.ndarray) -> Example:
    old = example.layout
    moved = np.append(0, kept.cumsum()).tolist()
    layout = Layout(
        [_changed(box, start=moved[box.start]) for box in old.boxes],
        [moved[end] for end in old.ends],
        [block for block, keep in zip(old.blocks, kept, strict=True) if keep],
        [(moved[place], block) for place, block in old.pictures if kept[min(place, len(kept) - 1)]],
        hrefs=old.hrefs,
    )
    wanted = example.labels * example.features.size
    growth = (wanted.sum() + 300) / (wanted[kept].sum() + 300)
    weights = np.minimum(example.weights[kept] * growth, 0.5) * 0.5
    return replace(example, layout=layout, labels=example.labels[kept], weights=weights, is_variant=True)


def _changed(box: Box, **changes: object) -> Box:
    names = ("element", "tag", "name", "parent", "hidden", "start")
    return Box(**{name: getattr(box, name) for name in names} | changes)


def _scrambled(name: str) -> str:
    """Names that are equal stay equal, and those with digits keep them."""
    return " ".join(f"qz{part.translate(_CIPHER)}" for part in name.lower().split())


_CIPHER = str.maketrans("aeiouy", "qzxjkv")
