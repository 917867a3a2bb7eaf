"""From a page's gold text to a label and a weight for each of its blocks."""

from collections import Counter, defaultdict

import numpy as np

from benchmarks.extraction.gold import Sample, scorer

_SHINGLE = 4


def label(sample: Sample, texts: list[str], size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How much of each block is content, and how much of the page's score depends on it."""
    if "with" in sample.gold:
        return _from_snippets(sample.gold["with"], sample.gold["without"], texts, size)
    if sample.source == "link_lists":
        return _from_anchors({record["anchor"] for record in sample.gold["records"]}, texts, size)
    gold = sample.gold.get("text") or "\n".join(record["text"] for record in sample.gold.get("records", ()))
    labels = _from_text(gold, texts)
    wanted = (labels * size).sum()
    found = sum(len(_tokens(text)) * share for text, share in zip(texts, labels, strict=True))
    if not gold or found < 0.6 * len(_tokens(gold)):
        return labels, np.zeros(len(texts))  # the gold text is not on the saved page
    # One huge block must not outweigh a page, and a heading matters more than its length says.
    return labels, np.minimum((size + 10) / (wanted + 300), 0.4)


def forgive_truncation(labels: np.ndarray, weights: np.ndarray, prose: np.ndarray, path: np.ndarray) -> None:
    """Some gold texts stop early. Much prose that continues them in the same markup teaches nothing."""
    wanted = np.bincount(path, labels * prose)
    if wanted.any():
        own = path == wanted.argmax()
        after = np.arange(len(path)) > np.flatnonzero(own & (labels > 0))[-1]
        if prose[own & after].sum() > max(0.3 * wanted.sum(), 1000):
            after[np.flatnonzero(own)[-1] + 1 :] = False
            weights[after] = 0


def _from_anchors(anchors: set[str], texts: list[str], size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A list page's content runs from its first record to its last."""
    labels = np.zeros(len(texts))
    starts = {anchor[:20] for anchor in anchors if len(anchor) > 5}
    places = [place for place, text in enumerate(texts) if any(start in text for start in starts)]
    if len(places) < len(anchors) / 2 or len(places) > 1.3 * len(anchors):
        return labels, labels.copy()
    labels[places[0] : places[-1] + 1] = 1
    return labels, np.minimum((size + 10) / ((labels * size).sum() + 300), 0.4)


def _tokens(text: str) -> tuple[str, ...]:
    return tuple(scorer().tokenize(text.lower()))


def _from_text(gold: str, texts: list[str]) -> np.ndarray:
    wanted = _tokens(gold)
    shingles = Counter(zip(*(wanted[i:] for i in range(_SHINGLE)), strict=False))
    lines = Counter(map(_tokens, gold.splitlines()))
    blocks = list(map(_tokens, texts))
    tokens = [token for block in blocks for token in block]
    covered = np.zeros(len(tokens))
    for place, shingle in enumerate(zip(*(tokens[i:] for i in range(_SHINGLE)), strict=False)):
        if shingle in shingles:
            covered[place : place + _SHINGLE] = 1
    lengths = np.array(list(map(len, blocks)))
    ends = lengths.cumsum()
    sums = np.append(0, covered.cumsum())
    shares = (sums[ends] - sums[ends - lengths]) / np.maximum(lengths, 1)
    labels = np.clip((shares - 0.25) / 0.5, 0, 1)
    support = np.convolve(labels * np.minimum(lengths, 30), np.ones(9))[4:-4]
    copies = defaultdict(list)
    for place, block in enumerate(blocks):
        copies[block].append(place)
        if block and block in lines and (support[place] > 8 or len(block) > 3):
            labels[place] = 1
    # Text that the page repeats more often than the gold does is content where other content surrounds it.
    for block, places in copies.items():
        if len(places) > 1 and block:
            inner = sorted(shingles[block[i : i + _SHINGLE]] for i in range(len(block) - _SHINGLE + 1))
            allowed = max(lines[block], inner[len(inner) // 2] if inner else _occurrences(block, wanted), 1)
            labels[sorted(places, key=lambda place: -support[place])[allowed:]] = 0
    for place in copies.get((), ()):
        labels[place] = labels[max(place - 1, 0)] * labels[min(place + 1, len(labels) - 1)]
    return labels


def _occurrences(block: tuple[str, ...], tokens: tuple[str, ...]) -> int:
    return min(map(tokens.count, block))


def _from_snippets(
    wanted: list[str], unwanted: list[str], texts: list[str], size: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Only the blocks that hold a snippet are known, and the long ones between wanted snippets."""
    flat = [" ".join(text.split()) for text in texts]
    labels, weights = np.zeros(len(texts)), np.zeros(len(texts))
    for value, snippets in ((1, wanted), (0, unwanted)):
        for snippet in snippets:
            places = [place for place, text in enumerate(flat) if " ".join(snippet.split()) in text]
            if len(places) == 1 or (places and not value):
                labels[places] = value
                weights[places] = np.minimum(0.03 + size[places] / 3000, 0.15) / len(places)
    return labels, weights
