import pytest

from crawler import extract
from tests.extraction.samples import CHINESE, article


@pytest.mark.parametrize(
    ("stated", "title"),
    [
        ("港口船闸重新开放_财经频道_东海网", "港口船闸重新开放"),
        ("港口船闸重新开放--时政--人民网", "港口船闸重新开放"),
        ("港口船闸重新开放-新华网", "港口船闸重新开放"),
        ("港口船闸重新开放 - 知乎", "港口船闸重新开放"),
        ("港口船闸重新开放,东海网", "港口船闸重新开放"),
        ("东海日报 - 港口船闸重新开放", "港口船闸重新开放"),
        ("标题_频道_网站", "标题"),
        ("标题--人民网", "标题"),
        ("独家｜港口船闸维修之后重新开放_东海网", "独家｜港口船闸维修之后重新开放"),
        ("港口重开——写在船闸修复之际_东海网", "港口重开——写在船闸修复之际"),
        ("COVID-19之后港口重新开放_东海网", "COVID-19之后港口重新开放"),
        ("Harbour reopens | Coast Courier", "Harbour reopens"),
        ("Example – Harbour reopens", "Harbour reopens"),
        ("Gazette | The harbour reopens after three weeks", "The harbour reopens after three weeks"),
        ("Using pg_dump on read-only replicas", "Using pg_dump on read-only replicas"),
    ],
)
def test_the_site_and_section_are_left_out_of_the_title(stated, title):
    assert extract(article(f"<title>{stated}</title>", top=""), "https://example.org/a").title == title


@pytest.mark.parametrize(
    ("head", "top", "title"),
    [
        ("<title>Locks - a history - Courier</title>", "<h1>Locks - a history</h1>", "Locks - a history"),
        ("<title>Locks | Coast Courier</title>", "<h1>Coast Courier</h1><h1>Locks</h1>", "Locks"),
        ("<title>Locks | Courier</title>", '<h1><a href="/">Courier</a></h1><h2>Locks</h2>', "Locks"),
        ("<title>Home</title>", "<h1>Harbour reopens</h1>", "Harbour reopens"),
        (
            '<meta property="og:title" content="Locks &amp;amp; gates"><title>News</title>',
            "",
            "Locks & gates",
        ),
        ("", '<h1>Harbour reopens<a href="#h">¶</a></h1>', "Harbour reopens"),
        (
            "<title>港口船闸重新开放_东海网</title>",
            "<h1>港口船闸重新开放<span>听新闻</span></h1>",
            "港口船闸重新开放",
        ),
        (
            "<title>东海市人民政府</title>",
            '<div class="article-title">关于船闸开放的通知</div>',
            "关于船闸开放的通知",
        ),
        ("", "<svg><title>Menu</title></svg>", None),
    ],
)
def test_the_headline_and_the_stated_titles_correct_each_other(head, top, title):
    assert extract(article(head, top, CHINESE)).title == title
