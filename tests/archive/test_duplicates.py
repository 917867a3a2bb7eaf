"""Marks in a real store, without a crawl around them."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import permutations

import pytest

from benchmarks import reprints
from benchmarks.lookalikes import lookalikes
from crawler.archive.duplicates import delete_claims, doubt, mark_duplicates
from crawler.archive.originals import correct_marks
from crawler.archive.snapshots import attach_snapshots
from crawler.dedup.exact import content_hash
from crawler.dedup.shingles import fingerprint_of
from crawler.model.records import page_id
from crawler.model.urls import url_key
from crawler.parser.reading import Download
from crawler.reports.mirrors import mirrors_of
from crawler.store.schema import FINGERPRINTS, PAGES
from tests.support.gold import needs_gold
from tests.support.web import prose


def article(seed, words=200):
    chance = random.Random(seed)
    return " ".join(f"w{chance.randrange(5000)}" for _ in range(words))


class Marks:
    def __init__(self, store):
        self.store = store

    def write(self, url, text, run=1, markup=None, **fields):
        record = {
            "id": page_id("c", url_key(url)) if "://" in url else url,
            "url": url,
            "text": text,
            "content_hash": content_hash(text),
            "page_type": "article",
        } | fields
        mark_duplicates(self.store, "c", run, [(record, fingerprint_of(text))])
        row = record | {"_id": record["id"], "crawl": "c", "change": "new", "_run": run}
        if markup:
            row["content_type"] = "text/html"
            attach_snapshots(self.store, "c", [(Download(url, markup.encode(), None, "text/html"), row)])
        self.store.put(PAGES, [row])
        return record["duplicate_of"]

    def remove(self, url):
        doubt(self.store, [url])
        self.store.update(PAGES, {url: {"change": "gone"}})

    def corrected(self):
        correct_marks(self.store, "c")
        assert not self.store.count(FINGERPRINTS, {"crawl": "c", "doubted": True})
        pages = self.store.scan(PAGES, {"crawl": "c"})
        return {p["url"]: p["duplicate_of"] for p in pages if p["duplicate_of"] and p["change"] != "gone"}


@pytest.fixture
def marks(project):
    with closing(project.backends()) as backends:
        yield Marks(backends.store)


@pytest.fixture
def embedded_marks(embedded):
    with closing(embedded.backends()) as backends:
        yield Marks(backends.store)


@pytest.mark.parametrize("addition", ["", " Reprinted by kind permission of its author and her heirs."])
def test_two_copies_at_the_same_moment_end_as_one_original_and_one_duplicate(project, marks, addition):
    together = threading.Barrier(2)

    def work(name):
        with closing(project.backends()) as backends:
            own, said = Marks(backends.store), []
            for number in range(25):
                together.wait()
                said.append(own.write(f"{name}{number}", article(number) + addition * (name == "b")))
        return said

    with ThreadPoolExecutor(2) as threads:
        said = list(zip(*threads.map(work, "ab"), strict=True))
    assert all(any(pair) and (addition or not all(pair)) for pair in said)
    corrected = marks.corrected()
    assert len(corrected) == 25
    assert all(corrected.get(f"a{n}") == f"b{n}" or corrected.get(f"b{n}") == f"a{n}" for n in range(25))


def test_the_next_in_rank_becomes_the_original_when_one_changes_or_goes(marks):
    text = article(1)
    for url, own in {"d": text[:700], "c": text, "b": f"From the wire. {text}", "a": text}.items():
        marks.write(url, own)
    assert marks.corrected() == dict.fromkeys("bcd", "a")
    assert marks.write("a", text.replace(" ", " and ", 1), run=2) is None
    assert marks.corrected() == dict.fromkeys("bcd", "a")
    marks.write("a", article(2), run=3)
    marks.write("newcomer", text, run=3)
    assert marks.corrected() == dict.fromkeys(("c", "d", "newcomer"), "b")
    marks.remove("b")
    marks.write("a", text, run=4)
    assert marks.corrected() == dict.fromkeys(("a", "d", "newcomer"), "c")


ORIGINAL = "http://the-paper.test/2026/the-story.html"


@pytest.mark.parametrize(
    "sign",
    [
        {"canonical": ORIGINAL},
        {"markup": f'<p>来源：<span><a href="{ORIGINAL}">日报</a></span></p>'},
        {"markup": f'<a class="more" href="{ORIGINAL}">Read the original</a>'},
        {"markup": "<p>本文转载自江城日报</p>"},
        {"title": "【转载】码头"},
        {"published": "2026-03-02"},
        {"published": "2026-03-01T07:00:00+00:00"},
        {"markup": f'<p>This story is from <a href="{ORIGINAL}">The Paper</a>.</p>'},
        {"markup": "<p>来源：江城日报（转载）</p>"},
    ],
)
def test_the_original_is_chosen_by_evidence_in_any_order(embedded_marks, sign):
    # The original looks guilty: it has a source, a canonical that is another page, and words about reprinting.
    guilty = '<p>转载请注明出处。Source: <a href="http://a.test/">figures</a></p>'
    morning = "2026-03-01T09:00:00+08:00"
    pages = [
        (ORIGINAL, {"published": morning, "canonical": "http://a.test/", "markup": guilty}),
        ("http://a.test/1", {"published": morning} | sign),
        ("http://b.test/2", {}),
    ]
    for order in permutations(pages):
        delete_claims(embedded_marks.store, "c")
        embedded_marks.store.delete(FINGERPRINTS, {"crawl": "c"})
        embedded_marks.write("http://a.test/", article(9))
        for url, fields in order:
            embedded_marks.write(url, article(1), **fields)
        assert embedded_marks.corrected() == dict.fromkeys(("http://a.test/1", "http://b.test/2"), ORIGINAL)


def test_a_renamed_page_is_no_copy_of_its_old_self(embedded_marks):
    embedded_marks.write("http://a.test/old", article(1))
    assert embedded_marks.write("http://a.test/new", article(1), run=2) is None
    assert embedded_marks.write("http://b.test/copy", article(1), run=2) == "http://a.test/old"
    embedded_marks.remove(page_id("c", url_key("http://a.test/old")))
    assert embedded_marks.corrected() == {"http://b.test/copy": "http://a.test/new"}


@pytest.mark.parametrize("language", ["zh", "en"])
def test_pages_that_differ_in_headline_numbers_files_or_fields_are_no_copies(embedded_marks, language):
    precision, recall, _ = reprints.score(embedded_marks.store, lookalikes(language), "c")
    assert precision == 1 and recall >= 0.8


@pytest.mark.parametrize(
    ("head", "fields"),
    [
        ("Source: the wire\nPublished: 2026-03-02 10:15\n312 views", {}),
        ("来源：本站 发布时间：2026-03-02", {"fields": {"发布日期": "2026-03-02"}}),
        ("", {"title": "What the council decided on Monday"}),
        ("", {"media": [{"url": "http://b.test/own-copy.jpg"}]}),
    ],
)
def test_a_reprint_with_its_own_dateline_headline_or_picture_is_still_a_copy(embedded_marks, head, fields):
    text = f"The quay will cost 4 million. {article(1)}"
    first = {
        "title": "A new quay",
        "fields": {"发布日期": "2026-03-01"},
        "media": [{"url": "http://a.test/1.jpg"}],
    }
    embedded_marks.write(
        "http://a.test/", f"Source: us\nPublished: 2026-03-01 09:00\n7 views\n{text}", **first
    )
    assert embedded_marks.write("http://b.test/", f"{head}\n{text}", **fields) == "http://a.test/"


@pytest.mark.parametrize(
    ("lines", "fields"),
    [
        (("$490.00", "$590.00"), None),
        (("Size\nshort\nPrice\n12,50 €", "Size\nlong\nPrice\n14,50 €"), None),
        (("医院拟购设备，预算壹佰万元。", "学校拟购桌椅，预算叁拾万元。"), None),
        (("Closing date: 3 March 2025", "Closing date: 9 June 2026"), None),
        (("Post: Nurse", "Post: Head gardener"), None),
        (("", ""), [{"title": f"Oak shelf, {size} cm"} for size in (80, 120)]),
        (("", ""), [{"attachments": [{"url": "terms.pdf"}, {"url": f"lot{n}.pdf"}]} for n in (1, 2)]),
        (("", ""), [{"media": [{"url": "banner.jpg"}, {"url": f"{n}.jpg"}]} for n in (1, 2)]),
    ],
)
def test_one_particular_tells_long_pages_apart_and_each_keeps_its_copies(embedded_marks, lines, fields):
    for number in range(4):
        text = f"{article(1, 400)}\n{lines[number % 2]}"
        embedded_marks.write(f"http://a.test/{number}", text, **(fields[number % 2] if fields else {}))
    assert embedded_marks.corrected() == {f"http://a.test/{n + 2}": f"http://a.test/{n}" for n in (0, 1)}


def test_a_mirror_that_is_fetched_first_does_not_become_the_original(marks):
    marks.write("site", article(1))
    marks.write("mirror", article(1), run=2)
    marks.write("mirror", article(2), run=3)
    marks.write("site", article(2), run=3)
    assert marks.corrected() == {"mirror": "site"}


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_each_story_has_one_living_original(embedded_marks, seed):
    chance, stories = random.Random(seed), {}
    for run in range(1, 16):
        for url in chance.sample("abcdefghijkl", 5):
            if chance.random() < 0.25:
                embedded_marks.remove(url)
                stories.pop(url, None)
            else:
                stories[url] = chance.randrange(3)
                embedded_marks.write(url, article(stories[url]) + chance.choice(["", " with a footer"]), run)
        corrected = embedded_marks.corrected()
        assert all(
            stories[copy] == stories[original] and original not in corrected
            for copy, original in corrected.items()
        )
        assert len(stories) - len(corrected) == len(set(stories.values()))


@pytest.mark.parametrize(("sentences", "count"), [(4, 400), (6, 400), (15, 300), (40, 150), (150, 80)])
def test_pages_from_one_small_vocabulary_are_not_reprints(embedded_marks, sentences, count):
    pages = [reprints.page("c", str(n), f"This is page {n}. {prose(n, sentences)}") for n in range(count)]
    mark_duplicates(embedded_marks.store, "c", 1, pages)
    assert [record["url"] for record, _ in pages if record["duplicate_of"]] == []


@pytest.mark.parametrize(
    ("head", "own", "foot"), [(100, 40, 100), (0, 60, 200), (20, 100, 20), (150, 80, 15), (200, 80, 0)]
)
def test_pages_of_one_template_are_not_reprints_but_their_copies_are(embedded_marks, head, own, foot):
    def text(number):
        return f"{article('head', head)} {article(number, own)} {article('foot', foot)}"

    assert not any(embedded_marks.write(str(number), text(number)) for number in range(20))
    assert embedded_marks.write("copy", f"Seen elsewhere: {text(12)}") == "12"


def test_another_script_is_a_reprint_and_a_quotation_is_not(embedded_marks):
    simplified = (
        "这个图书馆今天举办了古籍修复展览，许多市民来参观。"
        "专家现场演示补纸与装订的过程，还讲解了传统纸张的历史，观众纷纷称赞这项技艺。"
    )
    traditional = (
        "這個圖書館今天舉辦了古籍修復展覽，許多市民來參觀。"
        "專家現場演示補紙與裝訂的過程，還講解了傳統紙張的歷史，觀眾紛紛稱讚這項技藝。"
    )
    embedded_marks.write("zh", simplified)
    embedded_marks.write("en", article(1))
    assert embedded_marks.write("tw", traditional) == "zh"
    assert embedded_marks.write("review", f"{article(2, 80)} {article(1, 50)} {article(3, 80)}") is None


def test_mirrors_are_ranked_by_their_share_of_common_pages(marks):
    hosts = {
        "site.test": range(10),
        "mirror.test": range(8),
        "news.test": [0, 1, *range(20, 26)],
        "own.test": [30],
    }
    for host, numbers in hosts.items():
        for number in numbers:
            marks.write(f"http://{host}/{number}", article(number))
    assert mirrors_of(marks.store, "c", 0.5) == [
        {"hosts": ["site.test", "mirror.test"], "share": 1.0, "common": 8, "pages": [10, 8]}
    ]
    assert [pair["share"] for pair in mirrors_of(marks.store, "c")] == [1.0, 0.25, 0.25]


@needs_gold
@pytest.mark.parametrize("name", reprints.SETS)
def test_reprints_keep_their_precision_and_recall(embedded_marks, name):
    """On a third of the articles, with all their reprints. The benchmark takes them all."""
    rows = reprints.load(name)
    sample = {row["id"] for row in [row for row in rows if not row["dup_of"]][::3]}
    rows = [row for row in rows if (row["dup_of"] or row["id"]) in sample]
    precision, recall, _ = reprints.score(embedded_marks.store, reprints.originals_first(rows), "c")
    assert precision >= 0.99 and recall >= 0.97
