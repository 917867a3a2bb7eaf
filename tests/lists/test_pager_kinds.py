"""Pagers as common site software writes them, and links that only look like one."""

import pytest

import crawler

ROWS = "".join(
    f'<li><a href="/n/{n}{n}7.html">A headline about the harbour number {n}</a></li>' for n in range(10)
)


@pytest.mark.parametrize(
    ("here", "label", "href", "is_next"),
    [
        ("/tzgg/41.htm", "下页", "/tzgg/40.htm", True),
        ("/", "Older Posts", "/search?updated-max=2025-01-02T10:00:00&max-results=7", True),
        ("/wiki/Category:Ships", "next page", "/w/index.php?title=Category:Ships&pagefrom=Mary", True),
        ("/wiki/Special:AllPages", "Next page (Dock)", "/w/index.php?title=Special:AllPages&from=Dock", True),
        ("/blog/page/2/", "« Previous Entries", "/blog/page/3/", True),
        ("/list", "次の20件 &gt;", "/list?o=20", True),
        ("/users", "Show older", "/users?max_id=109876543210", True),
        ("/feed", "Next page", "/feed/before/1712345678", True),
        ("/news", "More stories", "/news?page=2", True),
        ("/news", "Page 2", "/news?page=2", True),
        ("/story/41.htm", "Next", "/story/40.htm", False),
        ("/story/41.htm", "下一篇", "/story/40.htm", False),
        ("/guide/ropes", "Next", "/guide/knots?from=nav", False),
        ("/", "More", "/list.php?cat=2&page=1", False),
        ("/forum", "Page 2", "/thread/7?page=2", False),
    ],
)
def test_a_lone_link(here, label, href, is_next):
    found = crawler.find_next_page(
        f'<ul>{ROWS}</ul><p><a href="{href}">{label}</a></p>', f"http://a.test{here}"
    )
    assert found == (f"http://a.test{href}" if is_next else None)


def test_the_next_number_beats_a_link_to_the_next_ten_pages():
    pager = '<b>1</b><a href="?pageIndex=2">2</a><a href="?pageIndex=3">3</a><a href="?pageIndex=11">다음</a>'
    found = crawler.find_next_page(f'<ul>{ROWS}</ul><div class="paging">{pager}</div>', "http://a.test/list")
    assert found == "http://a.test/list?pageIndex=2"
