import random
from datetime import date, timedelta

import pytest

from crawler import extract
from crawler.html.dates import read_date, read_stamp
from tests.extraction.samples import CHINESE, ENGLISH, article

HEADLINE = "<h1>Harbour reopens</h1>"


@pytest.mark.parametrize(
    "written",
    [
        "2024年3月5日",
        "2024年03月05日09:30",
        "二〇二四年三月五日",
        "２０２４年３月５日",
        "民國113年3月5日",
        "2024-03-05T23:30:00+08:00",
        "2024/3/5",
        "2024.03.05",
        "March 5th, 2024",
        "Tue, 05 Mar 2024 10:00:00 GMT",
        "5. März 2024",
        "5 de marzo de 2024",
        "5 марта 2024",
        "05.03.2024",
        "20240305",
        "1709632800",
    ],
)
def test_dates_are_read_as_people_write_them(written):
    assert read_stamp(written) == "2024-03-05"


def test_every_day_survives_every_spelling():
    rng = random.Random(1)
    for _ in range(300):
        day = date(1995, 1, 1) + timedelta(rng.randrange(10_000))
        for form in ("%Y-%m-%d", "%B %d, %Y", "%d %b %Y", "%d.%m.%Y", "%Y年%m月%d日"):
            assert read_date(f"on {day.strftime(form)} 10:15") == day.isoformat()


@pytest.mark.parametrize(
    ("written", "lang", "day"),
    [
        ("03/05/2024", "en", None),
        ("03/05/2024", "en-us", "2024-03-05"),
        ("03/05/2024", "fr", "2024-05-03"),
        ("25/03/2024", "en", "2024-03-25"),
        ("2024-02-30", "en", None),
        ("2099-01-01", "en", None),
        ("1970-01-01", "en", None),
        ("March 2024", "en", None),
        ("version 10.11.12", "en", None),
        ("二〇二三年十二月二十日", "zh", "2023-12-20"),
    ],
)
def test_a_doubtful_date_is_not_guessed(written, lang, day):
    assert read_date(written, lang) == day


@pytest.mark.parametrize(
    "html",
    [
        article('<meta property="article:published_time" content="2024-03-05T08:00:00Z">'),
        article('<meta name="PubDate" content="2024-03-05 08:00">'),
        article(
            '<script type="application/ld+json">'
            '{"@graph":[{"@type":"Article","datePublished":"2024-03-05"}]};</script>'
        ),
        article(top=f'{HEADLINE}<time datetime="2024-03-05">Tuesday</time>'),
        article(top=f"{HEADLINE}<p>Updated April 1, 2024</p><p>Published March 5, 2024</p>"),
        article(top=f"<span>5 March 2024</span>{HEADLINE}"),
        article(top="<h1>港口重开</h1><div>2024年3月5日 09:30 来源：东海网</div>", text=CHINESE),
        article(top="<h1>港口重开</h1>", text=CHINESE * 9, bottom="<p>发布时间：<b>2024-03-05</b></p>"),
        article('<meta name="pubdate" content="2024-03-04T23:00:00Z">', f"{HEADLINE}<p>5 March 2024</p>"),
    ],
)
def test_the_date_is_found_where_pages_put_it(html):
    assert extract(html).published == "2024-03-05"


def test_the_url_dates_a_page_that_shows_no_date():
    assert extract(article(), "https://example.org/2024/03/05/harbour").published == "2024-03-05"
    assert extract(article(), "https://example.org/item/12024030567").published is None


@pytest.mark.parametrize(
    "html",
    [
        article(bottom="<footer>© 2024 Coast Courier. Founded 5 March 1921</footer>"),
        article(text=f"The gates broke on 5 March 2024. {ENGLISH}"),
        article(top=f"{HEADLINE}<p>It broke on 5 March 2024.</p>"),
        article(top="<h1>港口重开</h1><p>2024年3月5日，船闸损坏。</p>", text=CHINESE),
        article(top="<h1>港口重开</h1><p>2024年3月5日，港务局发布了通知。</p>", text=CHINESE),
        article(top=f"{HEADLINE}<p>The study was published on 5 March 2024.</p>"),
        article(top="<div>今天是2024年3月5日</div><h1>港口重开</h1>", text=CHINESE),
        article(bottom='<aside><a href="/b">Storm</a><time datetime="2024-03-05">5 March</time></aside>'),
        article(bottom='<div class="comments"><time datetime="2024-03-05">5 March</time></div>'),
    ],
)
def test_other_dates_on_the_page_are_not_its_own(html):
    assert extract(html).published is None
