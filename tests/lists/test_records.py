import random

import pytest

import crawler
from crawler.html.dates import find_date, iso_date

URL = "https://example.org/list"
MENU = "<nav><ul>" + "".join(f'<li><a href="/s/{n}">Section {n}</a></li>' for n in range(30)) + "</ul></nav>"
SIDE = "".join(
    f'<li><a href="/hot/{n}">A much read story with a long headline, {n}</a></li>' for n in range(8)
)
TEXTS = [
    "My bicycle makes a clicking noise whenever I pedal uphill, and I cannot find the cause.",
    "Check the pedals first.",
    "It was the bottom bracket in my case. A shop replaced it in an hour and it has been quiet since.",
    "Thanks!",
]


def records(markup):
    html = f'<html><body>{MENU}<div>{markup}</div><div class="sidebar"><ul>{SIDE}</ul></div></body></html>'
    return crawler.find_records(html, URL)


def test_the_main_list_wins_over_menus_and_keeps_uneven_rows():
    rows = "".join(
        f'<li class="{"row top" if n == 0 else "row"}"><a href="/c/{n % 2}">[国内]</a>'
        f'<a href="/n/{n}.html">第{n}条新闻的标题写在这里</a>'
        f"{f'<span>2024-03-0{n + 1}</span>' * (n != 2)}</li>"
        for n in range(6)
    )
    found = records(f"<ul>{rows}</ul>")
    assert [record.url for record in found] == [f"https://example.org/n/{n}.html" for n in range(6)]
    assert found[1].fields == {
        "title": "第1条新闻的标题写在这里",
        "date": "2024-03-02",
        "published": "2024-03-02",
    }
    assert "date" not in found[2].fields


def test_a_grid_of_products_is_one_list():
    card = '<div><a href="/p/{0}"><img src="/{0}.jpg"></a>'
    card += '<h3><a href="/p/{0}">Lamp {0}</a></h3><b>${0}.50</b></div>'
    found = records(
        "".join(
            f'<div class="row">{"".join(card.format(3 * r + c) for c in range(3))}</div>' for r in range(3)
        )
    )
    assert len(found) == 9
    assert found[4].fields == {"title": "Lamp 4", "price": "$4.50", "image": "https://example.org/4.jpg"}


def test_a_blogs_summaries_are_a_list_though_they_have_bylines():
    post = (
        '<article><h2><a href="/p/{0}">What happened on day {0}</a></h2><a href="/author/ann">Ann</a> '
        '<time>March {0}, 2024</time><div class="entry-content">{1}</div></article>'
    )
    found = records("".join(post.format(n, text * 3) for n, text in enumerate(TEXTS, 1)))
    assert [record.url for record in found] == [f"https://example.org/p/{n}" for n in range(1, 5)]


def test_a_forums_index_is_a_list_of_threads_not_of_posts_or_icons():
    row = (
        '<li class="thread"><div class="inner"><h3><a href="/t/{0}/new"><img alt="First unread"></a>'
        '<a href="/t/{0}">A question about part {0}</a></h3> Started by <a href="/member/{0}">user{0}</a>, '
        "on 5 March 2024, 10:0{0}</div></li>"
    )
    found = records(f"<ol>{''.join(map(row.format, range(6)))}</ol>")
    assert [record.url for record in found] == [f"https://example.org/t/{n}" for n in range(6)]


def test_cards_with_no_link_or_byline_are_records():
    found = crawler.find_records(MENU + "".join(f'<div class="card">{text}</div>' for text in TEXTS), URL)
    assert [record.text for record in found] == TEXTS


def test_a_tables_header_names_the_fields():
    rows = "".join(f"<tr><td>Town {n}</td><td>{n}00</td></tr>" for n in range(2, 30))
    found = records(
        "<table><tr><th>Region</th><th>Name</th><th>Area (km²)</th></tr>"
        f'<tr><td rowspan="29">North</td><td>Town 1</td><td></td></tr>{rows}</table>'
    )
    assert len(found) == 29
    assert found[0].fields == {"region": "North", "name": "Town 1"}
    assert found[2].fields == {"region": "North", "name": "Town 3", "area_km²": "300"}


def test_a_table_of_links_gives_urls_and_columns():
    row = '<tr><td><a href="/t/{0}">A question about part {0}</a></td>'
    row += '<td><a href="/u/{0}">u{0}</a></td><td>{0}</td></tr>'
    head = "<thead><tr><td>Topic</td><td>By</td><td>Replies</td></tr></thead>"
    found = records(f"<table>{head}{''.join(map(row.format, range(5)))}</table>")
    assert (found[3].url, found[3].fields["by"], found[3].fields["replies"]) == (
        "https://example.org/t/3",
        "u3",
        "3",
    )


POSTS = {
    "boxes": '<div class="post" id="p{n}"><dl class="profile"><dt><a href="/member/{n}">{who}</a></dt>'
    '<dd>Joined: 2 May 2011</dd></dl><div class="postbody"><h3><a href="#p{n}">Re: A clicking noise</a></h3>'
    '<p>5 March 2024, 10:0{n}</p><div class="content">{text}</div>'
    '<div class="signature">Ride safely, and always wear a helmet. {who}</div></div></div>',
    "tables": '<table id="pid{n}"><tr><td><div class="authi"><a href="space-uid-{n}.html">{who}</a>'
    "</div></td><td><em>发表于 2024-3-5 10:0{n}</em>"
    '<table><tr><td class="t_f">{text}</td></tr></table></td></tr></table>',
    "plain": '<div class="post"><span class="author">{who}</span> '
    '<time datetime="2024-03-05T10:0{n}">today</time>'
    "<p>{text}</p></div>",
    "flat": '<div class="head"><a href="/user/{n}">{who}</a> 05.03.2024 10:0{n}</div>'
    '<div class="msg">{text}</div>',
}


@pytest.mark.parametrize("layout", POSTS)
def test_a_thread_gives_each_posts_text_author_and_date(layout):
    names = ["ann", "bob", "cat", "ann"]
    found = records(
        "".join(POSTS[layout].format(n=n, who=names[n], text=text) for n, text in enumerate(TEXTS))
    )
    assert [record.text for record in found] == TEXTS
    assert [record.fields["author"] for record in found] == names
    assert [record.fields["published"] for record in found] == [f"2024-03-05T10:0{n}:00" for n in range(4)]


def test_an_opening_post_with_markup_of_its_own_is_the_first_record():
    opening = (
        f'<a href="/user/z">zed</a> <i>4 March 2024</i><div class="question-body">{TEXTS[0]} Any idea?</div>'
    )
    replies = "".join(POSTS["plain"].format(n=n, who="bob", text=text) for n, text in enumerate(TEXTS))
    found = records(f"<section>{opening}</section><section>{replies}</section>")
    assert [record.fields["author"] for record in found] == ["zed", *["bob"] * 4]


@pytest.mark.parametrize("html", [b"", MENU, MENU + "<h1>Title</h1>" + "".join(f"<p>{t}</p>" for t in TEXTS)])
def test_a_page_with_no_list_has_no_records(html):
    assert crawler.find_records(html, URL) == []


def test_any_soup_of_tags_is_read_without_error():
    pieces = [
        *(
            f"<{tag}>"
            for tag in ("div", "table", "tr", "td", "th", "li", "p", "b", "time", "x:y", "noscript")
        ),
        *(
            "</div>",
            "</a>",
            "</table>",
            "<td colspan=0 rowspan=²>",
            '<div class="post-body">',
            "2",
            "²",
            "Next",
        ),
        *(
            '<a href="/u/1?page=2">',
            '<a href="http://[">',
            '<a class="author">',
            "31.02.2024 25:61",
            TEXTS[0],
        ),
    ]
    rng = random.Random(7)
    for _ in range(300):
        html = "".join(rng.choices(pieces, k=rng.randrange(120)))
        assert all(isinstance(record.text, str) for record in crawler.find_records(html, URL))
        assert crawler.find_next_page(html, URL) in (None, "https://example.org/u/1?page=2")


def test_deep_nesting_needs_no_recursion():
    assert len(crawler.find_records("<div>" * 2000 + f"<ul>{SIDE}</ul>", URL)) == 8


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("发表于 2024年3月5日 9:07", "2024-03-05T09:07:00"),
        ("Thu Feb 13, 2020 6:07 pm", "2020-02-13T18:07:00"),
        ("10. März 2020", "2020-03-10"),
        ("3 de mayo de 2031", "2031-05-03"),
        ("24.11.17", "2017-11-24"),
        ("04/24/2020", "2020-04-24"),
        ("01/02/2024", None),
        ("3 days ago", None),
        ("February 27", None),
    ],
)
def test_a_date_is_found_and_read_only_where_it_is_certain(text, iso):
    assert find_date(text)
    assert iso_date(text) == iso


def test_a_pager_marked_up_like_the_rows_is_no_record():
    rows = "".join(f'<p><a href="/n/{n}">The story of day {n}</a></p>' for n in range(4))
    found = records(f'{rows}<p><a href="/list?page=2">Next</a></p>'.replace("day", "the flood, as of day"))
    assert [record.url for record in found] == [f"https://example.org/n/{n}" for n in range(4)]
