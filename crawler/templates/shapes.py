"""The pattern that a number of URLs have in common."""

import copy
import re
from urllib.parse import parse_qsl, urlsplit

_SPECIAL = re.compile(r"([.^$*+?{}\[\]\\|()])")
_EXTENSION = re.compile(r"\\\.[A-Za-z]{2,5}$")
_ANY = "[^/?]+"
_MOST_BRANCHES = 12


def escape(text: str) -> str:
    """As `re.escape`, but leaves spaces and hyphens readable."""
    return _SPECIAL.sub(r"\\\1", text)


class Shape:
    """A URL's host, path segments and query keys, each widened just enough for the URLs added."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self.host = parts.netloc.rpartition("@")[2].removeprefix("www.")
        self.segments = [
            re.sub(r"%\w\w|\d+", _digits, escape(part)) for part in parts.path.split("/") if part
        ]
        self._keys = [key for key, _ in parse_qsl(parts.query)]

    @property
    def kind(self) -> tuple[str, int]:
        """Only shapes of one kind can be joined."""
        return self.host, len(self.segments)

    @property
    def folder(self) -> tuple[object, ...]:
        """Equal for URLs that differ only in their numbers and their last segment."""
        return self.kind, *self.segments[:-1], *self._keys[:1]

    def distance(self, other: "Shape") -> tuple[bool, int]:
        return self.kind != other.kind, sum(map(str.__ne__, self.segments[:-1], other.segments))

    def resembles(self, other: "Shape") -> bool:
        """Whether the URLs differ in one segment at most, and that one is not the first of several."""
        differing = [n for n, (a, b) in enumerate(zip(self.segments, other.segments, strict=True)) if a != b]
        return self._keys[:1] == other._keys[:1] and (
            not differing or (len(differing) == 1 and differing[0] > 0)
        )

    def add(self, other: "Shape") -> None:
        self.segments = [_either(a, b) for a, b in zip(self.segments, other.segments, strict=True)]
        self._keys = [key for key in self._keys if key in other._keys]

    @property
    def pattern(self) -> str:
        path = "".join(f"/{segment}" for segment in self.segments)
        query = rf"\?(.*&)?{escape(self._keys[0])}=" if self._keys else r"(\?|$)"
        return rf"[/.]{escape(self.host)}{path}/?{query}"


def _digits(found: re.Match[str]) -> str:
    return found[0] if found[0][0] == "%" else r"\d+"


def _either(a: str, b: str) -> str:
    if a == b:
        return a
    ending = _EXTENSION.search(a)
    return _ANY + ending[0] if ending and b.endswith(ending[0]) else _ANY


def common_pattern(urls: list[str]) -> str:
    """The URLs' common shape; their host if they have none; a pattern for every URL if the hosts differ."""
    first, *others = map(Shape, urls)
    if any(other.host != first.host for other in others):
        return ""
    if not others or any(other.kind != first.kind for other in others):
        return rf"[/.]{escape(first.host)}/"
    for other in others:
        first.add(other)
    return first.pattern


def covering_pattern(urls: list[str], others: list[str]) -> str:
    """A pattern for all of `urls`. Folders share one branch of it, unless that would let in more of the `others`."""

    def strays(shape: Shape) -> set[str]:
        return set(filter(re.compile(shape.pattern).search, others))

    folders: dict[object, Shape] = {}
    for shape in map(Shape, urls):
        folders.setdefault(shape.folder, shape).add(shape)
    branches: list[Shape] = []
    for shape in folders.values():
        for at, branch in enumerate(branches):
            if branch.kind == shape.kind:
                (wider := copy.copy(branch)).add(shape)
                if strays(wider) <= strays(branch) | strays(shape):
                    branches[at] = wider
                    break
        else:
            branches.append(shape)
    # Branches that differ only in their first segment are written as one.
    twins: dict[str, tuple[Shape, list[str]]] = {}
    for branch in branches:
        firsts, branch.segments = branch.segments[:1], ["-", *branch.segments[1:]] if branch.segments else []
        twins.setdefault(branch.pattern, (branch, []))[1].extend(firsts)
    for branch, firsts in twins.values():
        branch.segments[:1] = [f"({'|'.join(firsts)})"] if firsts[1:] else firsts
    return "|".join(branch.pattern for branch, _ in list(twins.values())[:_MOST_BRANCHES])
