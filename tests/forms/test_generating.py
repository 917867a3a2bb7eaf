import tomllib
from urllib.parse import parse_qsl

import pytest

from crawler.config.options import Options
from crawler.errors import BadInputError
from crawler.forms.drafts import draft
from crawler.html.forms import find_forms
from crawler.inputs.order import read_order
from crawler.inputs.words import read_words
from crawler.recipes.generators import entry_at, size_of
from tests.forms.sites import Archive, chinese_articles
from tests.support.web import page, text_file

HEAD = '[[generators]]\nurl = "https://example.org/s"\n'


def entries(tmp_path, text):
    (tmp_path / "c.toml").write_text(text, "utf-8")
    order = read_order({"config": str(tmp_path / "c.toml")})
    assert Options.parse(order.options.given()) == order.options
    [generator] = order.options.generators
    return [
        entry_at(generator, n, lambda words, index: order.words[words.digest][index])
        for n in range(size_of(generator))
    ]


@pytest.mark.parametrize(
    ("params", "queries"),
    [
        (
            'a = 1, b = ["x", "y z"], c = [true, 2]',
            "a=1&b=x&c=true a=1&b=x&c=2 a=1&b=y+z&c=true a=1&b=y+z&c=2",
        ),
        ("n = {from = 10, to = 0, step = -4}", "n=10 n=6 n=2"),
        ('n = {From = "08", To = "10"}', "n=08 n=09 n=10"),
        ('n = {from = 1, to = 2, format = "A%03d"}', "n=A001 n=A002"),
        ('d = {from = 2024-02-28, to = "2024/3/1", format = "%m%d"}', "d=0228 d=0229 d=0301"),
        ('d = {from = 2024-01-31, to = 2024-03-30, step = "month"}', "d=2024-01-31 d=2024-02-29"),
        (
            'd = {from = 2024-01-10, to = 2024-01-01, step = "1 week", end = "e", format = "%d"}',
            "d=08&e=10 d=01&e=07",
        ),
    ],
)
def test_parameters_make_their_product(tmp_path, params, queries):
    urls = [entry.url for entry in entries(tmp_path, f"{HEAD}params = {{{params}}}")]
    assert urls == [f"https://example.org/s?{query}" for query in queries.split()]


def test_a_sites_generator_takes_its_host_and_encoding_and_can_vary_the_path(tmp_path):
    text = """[sites.example.org]\nencoding = "gbk"\n[[sites.example.org.generators]]\nurl = "/{城市}/list?v=1"
        params = {"城市" = ["中/文"], q = "中"}"""
    assert entries(tmp_path, text)[0].url == "https://example.org/%D6%D0%2F%CE%C4/list?v=1&q=%D6%D0"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("parms = {}", "did you mean 'params'"),
        ('method = "DELETE"', "GET or POST"),
        ('encoding = "klingon"', "not a known encoding"),
        ("params = {a = []}", "'a': its list is empty"),
        ('params = {a = {from = "01/02/2024", to = 3}}', "such as 2024-01-31"),
        ("params = {a = {from = 1, to = 3, step = 0}}", "other than 0"),
        ('params = {a = {from = 2024-01-01, to = 2024-02-01, format = "yyyy"}}', "%Y-%m-%d"),
        ('params = {a = {file = "absent.txt"}}', "cannot read the words file"),
        ("params = {a = {from = 1, to = 100000}, b = {from = 1, to = 100000}}", "the limit is"),
    ],
)
def test_a_bad_generator_is_named_with_its_cause(tmp_path, text, message):
    with pytest.raises(BadInputError, match=f"bad generator 1: .*{message}"):
        entries(tmp_path, HEAD + text)


def test_no_file_is_read_for_a_caller_that_may_not(tmp_path):
    generator = {"url": "https://example.org/", "params": {"q": {"file": __file__}}}
    with pytest.raises(BadInputError, match="no file is read"):
        read_order({"generators": [generator]}, files=False)


@pytest.mark.parametrize(
    ("name", "data", "column"),
    [
        ("w.txt", "\ufeff# mine\r\n银行\r\n\r\n  C#, basics \u3000\r\n银行".encode(), None),
        ("w.txt", "银行\nC#, basics\n".encode("utf-16"), None),
        ("w.csv", 'Keyword,\n银行,\n,\n"C#, basics",\n'.encode(), None),
        ("w.csv", "My list\n\nid;Term\n1;银行\n2;C#, basics\n".encode(), "term"),
    ],
)
def test_a_words_file_reads_the_same_however_it_was_saved(tmp_path, name, data, column):
    (tmp_path / name).write_bytes(data)
    assert read_words(tmp_path / name, column) == ["银行", "C#, basics"]


def test_the_encoding_of_a_words_file_is_not_guessed(tmp_path):
    (tmp_path / "w.txt").write_bytes("茶\n酒\n".encode("gbk"))
    with pytest.raises(BadInputError, match="save it as UTF-8"):
        read_words(tmp_path / "w.txt")
    (tmp_path / "w.txt").write_bytes('<meta charset="gbk">\n茶\n'.encode())
    assert read_words(tmp_path / "w.txt")[1] == "茶"


def test_a_table_of_words_needs_its_column_named(tmp_path):
    (tmp_path / "w.csv").write_text("a,b\n")
    with pytest.raises(BadInputError, match="several columns"):
        read_words(tmp_path / "w.csv")


def test_a_pages_text_cannot_write_into_a_drafted_generator(tmp_path):
    html = """<form action="/search"><input type=search name="q&quot;]"><input type=hidden name=a value='"\n[x]\x9b'>
        <select name=s><option value="1\n[evil]">one<option>2</select><button>Search</button></form>"""
    text = draft(find_forms(html, "https://example.org/")[0], "https://example.org/", ["tea"])
    assert list(tomllib.loads(text)) == ["generators"] and "\x9b" not in text
    sent = dict(parse_qsl(entries(tmp_path, text)[0].url.partition("?")[2]))
    assert sent == {'q"]': "tea", "a": '"\r\n[x]\x9b', "s": "1\r\n[evil]"}


def test_generators_alone_make_a_crawl_that_survives_a_kill(embedded, serve):
    articles = chinese_articles(60)
    archive = Archive(articles, "POST", page_size=3, paging="buttons")
    guarded = Archive(articles, tokens=True)
    workers = []

    def numbered(hit):
        if hit.path == "/n/20" and hit.count == 1:
            workers[0].process.kill()
        return page(hit.path)

    site = serve(
        archive.pages | {"/n/*": numbered, "/robots.txt": text_file("User-agent: *\nDisallow: /never")}
    )
    other = serve(guarded.pages)
    (embedded.folder / "words.txt").write_text("银行\n小麦\n量子\n", "utf-8")
    (embedded.folder / "c.toml").write_text(
        f"""delay = 0
        follow = '/a/'
        [[generators]]
        url = "{site.url("/search")}"
        method = "post"
        encoding = "gbk"
        params = {{lib = "news", kw = {{file = "words.txt"}}}}
        [[generators]]
        url = "{site.url("/n/{n}")}"
        params.n = {{from = 1, to = 40}}
        [[generators]]
        url = "{site.url("/never")}"
        params.n = {{from = 1, to = 100000000}}
        [[generators]]
        url = "{other.url("/search")}"
        form_page = "/"
        params.kw = ["足球", "医院"]
        """,
        "utf-8",
    )
    embedded.settings |= {"LEASE_SECONDS": 3, "FRONTIER_HIGH_WATER": 60}
    workers.append(embedded.start_crawl(config="c.toml"))
    workers[0].wait(-9)
    (embedded.folder / "words.txt").unlink()
    assert "were not sent (robots.txt disallows it)" in embedded.crawl().stderr

    def matching(site, *words):
        return {
            site.url(f"/a/{n}")
            for n, (_, *texts) in enumerate(articles)
            if any(w in " ".join(texts) for w in words)
        }

    records = embedded.records()
    assert {r["url"] for r in records if "/n/" in r["url"]} == {site.url(f"/n/{n}") for n in range(1, 41)}
    found = {r["url"] for r in records if "/a/" in r["url"]}
    assert {url for url in found if url.startswith(site.url())} == matching(site, "银行", "小麦")
    # The kill may have cost one of the two queries its token.
    assert matching(other, "足球") <= found or matching(other, "医院") <= found
    listed = [row["url"] for r in records if r["fields"] == {"kw": ["银行"]} for row in r["records"]]
    assert sorted(listed) == sorted(matching(site, "银行"))
