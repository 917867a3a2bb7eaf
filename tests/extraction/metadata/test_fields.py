import json
import random

import pytest

from crawler import extract
from crawler.extraction.metadata import language
from tests.extraction.samples import CHINESE, ENGLISH, TRADITIONAL, article

URL = "https://example.org/news/harbour"
HEADLINE = "<h1>Harbour reopens</h1>"
GERMAN = (
    "Der Hafen ist seit Montag wieder geöffnet, nachdem die Schleusentore drei Wochen lang repariert wurden."
)


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    ("head", "byline", "author"),
    [
        ('<meta name="author" content="Ada Byron">', "", "Ada Byron"),
        ('<meta name="author" content="Example">', "<p>By Ada Byron</p>", "Ada Byron"),
        ('<meta property="article:author" content="https://example.org/ada">', "", None),
        ('<meta name="author" content="admin">', "", None),
        (
            linked({"@type": "Article", "author": [{"name": "Ada Byron"}, "Tom Reed"]}),
            "",
            "Ada Byron; Tom Reed",
        ),
        (linked([{"@type": "Article", "author": {"@id": "#a"}}, {"@id": "#a", "name": "Ada"}]), "", "Ada"),
        ("", '<div class="byline">By Ada Byron and Tom Reed on March 5, 2024</div>', "Ada Byron; Tom Reed"),
        ("", '<p>Posted by <a href="/x">ada</a></p>', "ada"),
        ("", "<p>By the way, the tide is out.</p>", None),
        ("", "<p>By Monday the gates were shut.</p>", None),
        ("", "<div>来源：东海网 作者：张三 李四 编辑：王五</div>", "张三; 李四"),
        ("", "<div>作者：<span>张三</span></div>", "张三"),
    ],
)
def test_the_author_is_a_name_and_nothing_else(head, byline, author):
    assert extract(article(head, HEADLINE + byline), URL).author == author


def test_a_chinese_reporter_is_named_before_the_site():
    html = article('<meta name="author" content="东海网">', text=f"本报讯（记者 张三）{CHINESE}")
    assert extract(html).author == "张三"


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        (ENGLISH, "en"),
        (GERMAN, "de"),
        (CHINESE, "zh"),
        (TRADITIONAL, "zh"),
        ("使用 apt-get install postgresql 安装数据库，然后运行 systemctl start postgresql 启动服务。", "zh"),
        ("港は三週間の修理を終えて、月曜日に再び開かれました。漁船が次々と戻ってきています。", "ja"),
        ("Порт снова открылся в понедельник после ремонта шлюзовых ворот.", "ru"),
    ],
)
def test_the_language_comes_from_the_text_whatever_is_declared(text, lang):
    assert extract(article(text=text, lang="fr")).lang == lang


def test_the_declared_language_serves_only_for_a_text_too_short_to_tell():
    assert language.find_language("OK", "pt-br") == "pt"
    assert language.find_language("") is None


def test_a_few_english_words_do_not_make_a_text_english():
    dutch = "De haven is maandag weer geopend, na drie weken werk aan de sluis. "
    dutch += "Het festival The Wave gaat door, of het nu regent of niet."
    assert language.find_language(dutch, "en") == "nl"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("港口重新开放。", 6),
        ("用Python 3写爬虫，很快！", 8),
        ("It’s a well-known port — isn't it?", 6),
        ("Порт снова открыт", 3),
        ("- * |", 0),
    ],
)
def test_words_are_counted_in_any_script(text, count):
    assert language.count_words(text) == count


def test_meta_tags_about_this_page_are_kept():
    description = "Engineers have repaired the lock gates and the harbour is open."
    head = '<meta name="keywords" content="harbour, lock gates">'
    head += f'<meta name="description" content="{description}">'
    document = extract(article(head))
    assert (document.keywords, document.summary) == (["harbour", "lock gates"], description)


@pytest.mark.parametrize(
    ("top", "text", "keywords", "description", "word"),
    [
        (HEADLINE, ENGLISH, "news, sport, weather", "Your source for breaking news and opinion.", "harbour"),
        (
            "<h1>港口重开</h1>",
            CHINESE,
            "新闻，体育，财经",
            "东海网是提供新闻资讯服务的综合门户网站。",
            "港口",
        ),
    ],
)
def test_meta_tags_about_the_whole_site_give_way_to_the_text(top, text, keywords, description, word):
    head = f'<meta name="keywords" content="{keywords}"><meta name="description" content="{description}">'
    document = extract(article(head, top, text * 3))
    assert document.keywords[0].lower() == word
    assert not {"the", "的"} & set(document.keywords)
    assert (text * 3).startswith(document.summary)
    assert 40 < len(document.summary) <= 300


@pytest.mark.parametrize(
    ("head", "top", "category"),
    [
        ('<meta property="article:section" content="Shipping">', HEADLINE, "Shipping"),
        ('<meta property="article:section" content="Uncategorized">', HEADLINE, None),
        (
            linked(
                {
                    "@type": "BreadcrumbList",
                    "itemListElement": [{"name": n} for n in ("Home", "Shipping", "Harbour reopens")],
                }
            ),
            HEADLINE,
            "Shipping",
        ),
        (
            "",
            f'<nav class="breadcrumb"><a href="/">Home</a><a href="/s">Shipping</a></nav>{HEADLINE}',
            "Shipping",
        ),
        (
            "",
            "<div><a>首页</a> > <a>财经</a> > 正文 <a>报料</a></div><h1>港</h1>",
            "财经",
        ),
        ("<title>港口重新开放_财经_东海网</title>", "<h1>港口重新开放</h1>", "财经"),
        ("", HEADLINE, None),
    ],
)
def test_the_category_is_the_sites_own_section(head, top, category):
    assert extract(article(head, top), URL).category == category


def test_the_lead_image_is_absolute_and_never_the_logo():
    top = f'{HEADLINE}<img src="gate.jpg">'
    shared = '<meta property="og:image" content="{}">'
    assert extract(article(shared.format("/lock.jpg"), top), URL).lead_image == "https://example.org/lock.jpg"
    own = extract(article(shared.format("/logo.png"), top), URL)
    assert own.lead_image == "https://example.org/news/gate.jpg"
    assert extract(article(shared.format("javascript:alert(1)")), URL).lead_image is None


def test_related_links_come_from_the_content_and_from_related_boxes():
    bottom = '<nav><a href="/shop">Our shop</a></nav>'
    bottom += '<h3>Related stories</h3><ul><li><a href="/storm">The storm</a></ul>'
    html = article(text=f'{ENGLISH} See <a href="/locks">how locks work</a>.', bottom=bottom)
    assert extract(html, URL).related_links == [
        {"url": "https://example.org/locks", "text": "how locks work"},
        {"url": "https://example.org/storm", "text": "The storm"},
    ]


def test_a_canonical_link_never_replaces_the_url():
    document = extract(article('<link rel="Canonical" href="//other.example/a">'), URL)
    assert (document.url, document.canonical) == (URL, "https://other.example/a")


def test_any_json_ld_gives_a_record_that_can_be_stored():
    rng = random.Random(2)
    names = "@type @id @graph author name headline image url datePublished keywords itemListElement item"
    leaves = ["Article", "BreadcrumbList", "WebSite", "\ud800 x", "", "|", " - ", "²⁰²⁴", 5, None, True]

    def value(depth):
        if not depth or rng.random() < 0.3:
            return rng.choice(leaves)
        if rng.random() < 0.3:
            return [value(depth - 1) for _ in range(2)]
        return {"@type": rng.choice(leaves[:3])} | {
            rng.choice(names.split()): value(depth - 1) for _ in range(5)
        }

    for head in [*(linked(value(3)) for _ in range(200)), linked([]).replace("[]", "[" * 50_000)]:
        document = extract(article(head), URL)
        assert json.dumps(document.to_dict(), ensure_ascii=False).encode()
        assert document.text == ENGLISH
