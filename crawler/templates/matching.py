"""Which of a crawl's templates a URL belongs to."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from crawler.errors import BadInputError
from crawler.model.sites import twinless
from crawler.model.urls import host_of, name_of
from crawler.templates.loading import load
from crawler.templates.template import Template
from crawler.util.patterns import Pattern

_SCHEME = re.compile(r"^\^?(?:https?\??:)?//")
_TOKEN = re.compile(
    r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{[\d,]*\}|\(\?(?:P<\w+>|[a-zA-Z]+[:)]|[:=!]|<[=!])|.", re.DOTALL
)


def specificity(pattern: str) -> tuple[int, int]:
    """How many characters a pattern spells out, and then how many of its wildcards are narrower than a dot.

    What is optional does not count, and alternatives count as the shortest of them.
    """
    groups: list[list[int]] = [[0]]
    narrow = last = 0
    for token in _TOKEN.findall(pattern):
        if token in ("?", "*") or token.startswith(("{0", "{,")):
            groups[-1][-1] -= last
            last = 0
        elif token[0] == "(":
            groups += [] if token.endswith(")") else [[0]]
        elif token == "|":
            groups[-1].append(0)
        elif token in ("+", ".", "^", "$") or token[0] in "[{" or (token[0] == "\\" and token[-1].isalnum()):
            narrow += 2 if token == r"\d" else token not in "+."
            last = 0
        else:
            last = min(groups.pop()) if token == ")" and len(groups) > 1 else 1
            groups[-1][-1] += last
    return min(groups[0]), narrow


def _rank(template: Template) -> tuple[int, ...]:
    """The path decides before the host: a rule for /news/ is narrower than one for a whole site."""
    pattern = _SCHEME.sub("", template.url)
    tokens = _TOKEN.findall(pattern)
    path = "".join(tokens[tokens.index("/") + 1 :]) if "/" in tokens else ""
    return (*specificity(path), len(template.site.lstrip("*")), *specificity(pattern))


def _is_on(site: str, url: str) -> bool:
    host = twinless(host_of(url))
    if site.startswith("*."):
        return f".{name_of(host)}".endswith(site[1:])
    return site in (host, name_of(host))


class TemplateSet:
    """Templates with distinct names. Iterating gives them in the order tried, the most specific first."""

    def __init__(self, templates: Iterable[Template] = ()) -> None:
        by_name: dict[str, Template] = {}
        for template in templates:
            if by_name.setdefault(template.name, template) != template:
                raise BadInputError(f"two templates are named {template.name!r}; give each its own name")
        ordered = sorted(by_name.values(), key=lambda template: template.name)
        ordered.sort(key=_rank, reverse=True)
        self._patterns = [(Pattern(template.url), template) for template in ordered]

    @classmethod
    def from_toml(cls, texts: Iterable[str | bytes] | Mapping[str, str | bytes]) -> "TemplateSet":
        """From the texts of template files; as a mapping, its keys name the templates that have no name.

        The last few results are kept, so a pool process may call this for every page.
        """
        if isinstance(texts, Mapping):
            return _loaded(tuple(texts.items()))
        files = [texts] if isinstance(texts, str | bytes) else texts
        return _loaded(tuple((f"template-{n}", text) for n, text in enumerate(files, 1)))

    def match(self, url: str) -> Template | None:
        for pattern, template in self._patterns:
            if pattern.search(url) and (not template.site or _is_on(template.site, url)):
                return template
        return None

    def __iter__(self) -> Iterator[Template]:
        return (template for _, template in self._patterns)

    def __len__(self) -> int:
        return len(self._patterns)


@lru_cache(maxsize=16)
def _loaded(files: tuple[tuple[str, str | bytes], ...]) -> TemplateSet:
    return TemplateSet(template for name, text in files for template in load(text, name))
