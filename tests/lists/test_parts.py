import json
from dataclasses import asdict
from itertools import permutations

import pytest

from crawler.extraction.merge import merge_parts
from crawler.html.page import Page
from crawler.lists import Part, find_part, join_parts
from crawler.model.document import Document

LEAD = "Why the tides matter to every harbour."
URLS = {
    "query": ["/tides", "/tides?page=2", "/tides?page=3"],
    "suffix": ["/a/8812.html", "/a/8812_2.html", "/a/8812_3.html"],
    "segment": ["/tides/", "/tides/2/", "/tides/3/"],
    "numbered": ["/tides_1.html", "/tides_2.html", "/tides_3.html"],
}


def document(url, title, *paragraphs, **rest):
    return Document(
        url=url,
        title=title,
        text="\n\n".join(paragraphs),
        markdown="\n\n".join([f"# {title}", *paragraphs]),
        html=f"<h1>{title}</h1>" + "".join(f"<p>{text}</p>" for text in paragraphs),
        **rest,
    )


def part(paths, n, title=None, pager="words", head_title=None, **rest):
    title = title or ("Tides" if n == 0 else f"Tides ({n + 1})")
    if pager == "words":
        links = f'<a href="{paths[n - 1]}">上一页</a>' * (n > 0)
        links += f'<a href="{paths[n + 1]}">下一页</a>' if n + 1 < len(paths) else ""
    else:
        links = "".join(
            f'<a href="{p}">{i + 1}</a>' if i != n else f"<b>{i + 1}</b>" for i, p in enumerate(paths)
        )
    url = "https://example.org" + paths[n]
    page = Page(f"<title>{head_title or title} - Site</title><h1>{title}</h1><div>{links}</div>", url)
    return find_part(page), document(url, title, LEAD, f"The text of part {'ABC'[n]}.", "1 2 3 Next", **rest)


@pytest.mark.parametrize("pager", ["words", "numbers"])
@pytest.mark.parametrize("form", URLS)
def test_parts_make_one_run_in_whatever_order_they_arrive(form, pager):
    parts = [part(URLS[form], n, pager=pager) for n in range(3)]
    assert len({place.series for place, _ in parts}) == 1
    for order in permutations(parts):
        assert join_parts(order) == [parts]


def test_a_part_survives_storage():
    place, _ = part(URLS["query"], 1)
    assert Part(**json.loads(json.dumps(asdict(place)))) == place


def test_a_missing_part_ends_the_run():
    first, _, last = (part(URLS["query"], n) for n in range(3))
    assert join_parts([last, first]) == [[first], [last]]


def test_a_second_url_of_the_first_page_is_left_out():
    first, second = part(URLS["query"], 0), part(URLS["query"], 1)
    twin = part(["/tides?page=1", "/tides?page=2"], 0)
    assert join_parts([twin, second, first]) == [[first, second]]


@pytest.mark.parametrize(
    ("paths", "one", "other"),
    [
        (URLS["suffix"], {}, {"title": "Another story"}),
        (URLS["query"], {"published": "2024-01-01"}, {"published": "2024-03-01"}),
        (URLS["query"], {"page_type": "forum"}, {"page_type": "forum"}),
        (["/n/1", "/n/2"], {"head_title": "News"}, {"head_title": "News", "title": "Another story"}),
        (["/n/1", "/n/2"], {"head_title": "One"}, {"head_title": "Other", "title": "Tides"}),
        (URLS["suffix"], {"head_title": "News"}, {"head_title": "News", "title": "Another story"}),
    ],
)
def test_another_article_is_never_merged(paths, one, other):
    assert len(join_parts([part(paths, 0, **one), part(paths, 1, **other)])) == 2


def test_the_whole_has_each_text_once_and_no_pager():
    media = [{"type": "image", "url": "https://example.org/a.png"}]
    documents = [part(URLS["query"], n, media=media, author="Ann" if n == 2 else None)[1] for n in range(3)]
    before = [own.to_dict() for own in documents]
    whole = merge_parts(documents)
    expected = document(documents[0].url, "Tides", LEAD, *(f"The text of part {n}." for n in "ABC"))
    assert (whole.title, whole.text, whole.markdown) == ("Tides", expected.text, expected.markdown)
    assert whole.html.replace("\n", "") == expected.html
    assert (whole.word_count, whole.media, whole.author) == (22, media, "Ann")
    assert whole.parts == [own.url for own in documents]
    assert [own.to_dict() for own in documents] == before


def test_a_parts_own_heading_and_a_repeated_listing_are_kept():
    listing = "```\nx = 1\n\nnext\n```"
    first = document("u1", "Tides", "One.", listing)
    second = document("u2", "Spring tides", "Two.", "1999", "Next, the moon.")
    assert merge_parts([first, second]).markdown == (
        f"# Tides\n\nOne.\n\n{listing}\n\n## Spring tides\n\nTwo.\n\n1999\n\nNext, the moon."
    )


def test_a_blogs_front_page_is_no_part():
    posts = "".join(f'<article><h2><a href="/p/{n}">Post {n}</a></h2><p>Text</p></article>' for n in range(3))
    assert find_part(Page(f'{posts}<a href="/blog/page/2">Next</a>', "https://example.org/blog")) is None


@pytest.mark.parametrize("title", ["Tides (page 1)", "Tides（第1页）", "Tides [Page 1 of 2]"])
def test_the_whole_article_has_no_page_number_in_its_title(title):
    whole = merge_parts([document("/a", title, "One."), document("/b", title.replace("1", "2"), "Two.")])
    assert whole.title == "Tides" and whole.html.startswith("<h1>Tides</h1>")


def runs_of(path, tops):
    parts = []
    for n, top in enumerate(tops, 1):
        url = f"https://example.org{path}?page={n}"
        html = f'<title>Harbour Gazette</title>{top}<a href="?page={n + 1}">Next page</a>'
        parts.append((find_part(Page(html, url)), document(url, "Harbour Gazette", f"Text {n}.")))
    return len(join_parts(parts))


@pytest.mark.parametrize(
    ("path", "top"),
    [
        ("/index.php", "<h1>Harbour Gazette</h1><h2>{}</h2>"),
        ("/news/index.php", "<h1>Harbour Gazette</h1><h2>{}</h2>"),
        ("/news/read", "<h2>{}</h2>"),
        ("/news/read", '<div class="title">{}</div>'),
        ("/news/read", '<h1><a href="/">Harbour Gazette</a></h1><h3>{}</h3>'),
    ],
)
def test_stories_under_the_sites_name_are_not_merged(path, top):
    assert runs_of(path, map(top.format, ("Quay closed", "Ferry sold", "Fees rise"))) == 3


@pytest.mark.parametrize("headline", ["<h1>Harbour Gazette</h1>", "<p><b>Harbour Gazette</b></p>"])
def test_an_article_whose_parts_have_subheadings_is_merged(headline):
    assert runs_of("/history", [f"{headline}<h2>Founding</h2>", "<h2>The war</h2>", "<h2>Today</h2>"]) == 1
