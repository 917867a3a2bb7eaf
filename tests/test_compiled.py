"""Compiled or not, the modules give the same answers."""

import json
import random
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crawler
from crawler import compiled
from crawler.dedup import hashing
from crawler.extraction.body import letters, scoring
from crawler.extraction.body.forest import _FIRST_OPEN_LEAF
from crawler.extraction.body.model import load_model
from crawler.extraction.metadata.language import _KINDS
from crawler.html import index, strings
from crawler.html.page import Page

PACKAGE = Path(crawler.__file__).parent
pytestmark = pytest.mark.skipif(compiled.BUILT not in strings.__file__, reason="run python hatch_build.py")


def plain(module):
    return runpy.run_path(str(PACKAGE.parent.joinpath(*module.__name__.split(".")).with_suffix(".py")))


STRINGS, HASHING, LETTERS, SCORING, INDEX = map(plain, (strings, hashing, letters, scoring, index))
TEXTS = st.one_of(
    st.text(st.characters(exclude_categories=())),
    st.text("ab Z9 07\n\t\x1c\x85\xa0é.,&", max_size=400),
    st.text("ab 12\u3000\u2003。，汉字體ア한ß\ud800\uffff😀𠀀", max_size=400),
)


def test_every_module_with_types_or_a_twin_is_compiled():
    for package in {path.parent for path in PACKAGE.glob("**/*.p[xy][dx]")}:
        for source in compiled.sources_in(package):
            name = ".".join(source.relative_to(PACKAGE.parent).with_suffix("").parts)
            assert compiled.BUILT in __import__(name, fromlist=["*"]).__file__


@given(TEXTS, st.sampled_from(["&<>", "\x00\uffff", "é汉", "^]\\-", "😀"]))
def test_the_twins_agree_on_a_text(text, characters):
    assert strings.squeeze(text) == STRINGS["squeeze"](text)
    assert strings.has_any(text, characters) == STRINGS["has_any"](text, characters)
    for name in ("escape_html", "single_spaced"):
        assert getattr(strings, name)(text) == STRINGS[name](text)
    source, words = text.encode("utf-8", "replace"), ("b Z", "汉字", "0")
    assert strings.holds_any(source, words) == STRINGS["holds_any"](source, words)
    assert strings.count_words(text, _KINDS) == STRINGS["count_words"](text, _KINDS)
    assert hashing.shingle_hashes(text).tolist() == HASHING["shingle_hashes"](text).tolist()


@given(st.lists(st.integers(0, 40) | st.integers(0, 2**64 - 1), max_size=100))
def test_the_twins_agree_on_the_hashes_that_occur_once(numbers):
    hashes, once = np.array(numbers, np.uint64), [number for number in numbers if numbers.count(number) == 1]
    assert hashing.occurring_once(hashes).tolist() == HASHING["occurring_once"](hashes).tolist() == once


@given(st.lists(TEXTS.filter(len), min_size=1, max_size=5), TEXTS)
def test_the_twins_agree_on_blocks(texts, other):
    ours, theirs = letters.Letters(texts), LETTERS["Letters"](texts)
    for name in ("lengths", "counts", "sampled", "size", "opening", "closing"):
        assert getattr(ours, name).tolist() == getattr(theirs, name).tolist()
    for text in (other, texts[0]):
        assert ours.overlap(text).tolist() == theirs.overlap(text).tolist()


@pytest.mark.parametrize("columns", [1, 7, 128, 300])
def test_the_twins_agree_on_scores(columns):
    for forest in load_model():
        rows = np.random.default_rng(columns).exponential(3, (forest.features.max() + 1, columns))
        arguments = forest, rows.astype(np.float32), _FIRST_OPEN_LEAF
        assert np.allclose(scoring.log_odds(*arguments), SCORING["log_odds"](*arguments), atol=1e-4)


def tangle(choose, depth):
    if depth == 0 or choose.random() < 0.15:
        words = [
            "Tide",
            "mills, 1787.",
            "潮汐磨坊。",
            "a_b",
            "*x*",
            "&lt;i>",
            "\xa0",
            "<br>",
            "<img src=a.png>",
            "Read more",
        ]
        return " ".join(choose.choices(words, k=choose.choice([1, 3, 40])))
    tags = "div div p p ul ol li h1 h2 pre code b em a a span table tr td blockquote nav article button x-y"
    tag = choose.choice(tags.split())
    name = choose.choice(["", "", "content", "comment", "sidebar", "post", "footer", "sr-only"])
    inner = "".join(tangle(choose, depth - 1) for _ in range(choose.randint(0, 4)))
    return f'<{tag} class="{name}" href="/p/{choose.randrange(9)}#s">{inner}</{tag}>'


@pytest.mark.parametrize("seed", range(30))
def test_the_twins_agree_on_the_elements_of_a_tree(seed):
    odd = (
        "<a href onclick='go()' class='été post'>x<!-- -->y</a><ü-ñ data-src class>&#0;</ü-ñ><a rel=next></a>"
    )
    tree = Page(f"<html class=post>{tangle(random.Random(seed), 5)}{odd * (seed % 3)}").tree
    tags = ("a", "h1", "p", "html")
    ours, theirs = (kind(tree, frozenset(tags)) for kind in (index.Index, INDEX["Index"]))
    assert ours.of("h1", "a") == theirs.of("h1", "a")
    assert ours.read(tags, ("", "href", "class", "rel")) == theirs.read(tags, ("", "href", "class", "rel"))
    for part in ("post", "té", "ent", "contentcomment"):
        assert ours.with_class(part, 5) == theirs.with_class(part, 5)
    for names in (("onclick",), ("data-src", "href")):
        assert ours.having(*names) == theirs.having(*names)
    for root in (tree, tree[0], *tree.iter("a")):
        assert index.all_text(root) == INDEX["all_text"](root)
        arguments = root, frozenset({"b", "nav"}), ("class", "href")
        assert index.flatten(*arguments) == INDEX["flatten"](*arguments)
    with pytest.raises(KeyError):
        ours.of("div")


def test_an_edited_or_half_built_package_runs_uncompiled_and_extracts_the_same(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "crawler", ignore=shutil.ignore_patterns("web", "cli", "runtime"))
    with (tmp_path / "crawler/html/strings.py").open("a") as source:
        source.write("IS_EDITED = True\n")
    for library in tmp_path.glob(f"crawler/extraction/body/{compiled.BUILT}/*/rows.*"):
        library.unlink()
    pages = ["".join(tangle(random.Random(seed * 9 + part), 5) for part in range(3)) for seed in range(60)]
    script = """if True:
        import crawler, json, sys
        from crawler.html.strings import IS_EDITED
        from crawler.extraction.body import walk
        assert walk.__file__.endswith(".py")
        json.dump([crawler.extract(page, "http://a.test/").to_dict() for page in json.load(sys.stdin)], sys.stdout)
    """
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, input=json.dumps(pages), cwd=tmp_path, text=True, stdout=subprocess.PIPE)
    assert json.loads(done.stdout) == [crawler.extract(page, "http://a.test/").to_dict() for page in pages]
