import pytest

from crawler.config.options import masked
from crawler.errors import BadInputError
from crawler.inputs.order import read_order


def from_config(tmp_path, text, encoding="utf-8", **arguments):
    (tmp_path / "c.toml").write_text(text, encoding, newline="\r\n")
    return read_order({"config": str(tmp_path / "c.toml"), **arguments})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_file_reads_as_people_write_it_and_arguments_win(tmp_path, encoding):
    text = """Seeds = ["a.org", "b.org"]\nMax-Pages = "10"\nscope = "Domain"
        sitemaps = false\ndepth = 1\nfollow = '/新闻/\\d+'
        [sites.www.A.org]\nEncoding = "GBK"\n[sites."*.b.org"]\ndelay = 2\n"""
    order = from_config(tmp_path, text, encoding, depth="3")
    options = order.options
    assert [seed.url for seed in order.seeds] == ["https://a.org/", "https://b.org/"]
    assert (options.max_pages, options.scope, options.sitemaps, options.depth) == (10, "domain", "off", 3)
    assert options.follow == [r"/新闻/\d+"]
    assert [options.for_host(host).encoding for host in ("a.org", "www.a.org:81", "x.a.org")] == [
        "gbk",
        "gbk",
        None,
    ]
    assert [options.for_host(host).delay for host in ("b.org", "x.y.b.org", "ab.org")] == [2, 2, 0.5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("max_page = 3", "did you mean 'max_pages'"),
        ('[sites."a.org"]\nencodng = "gbk"', "for the site a.org; did you mean 'encoding'"),
        ('[sites."a.org"]\nmax_pages = 1', "above the first"),
        ('follow = "\\d+"', "single quotes"),
        ("scope = host", "needs quotes"),
        ("scope = “host”", "straight quotes"),
        ('名称 = "a"', 'in quotes, as in "名称"'),
        ("[fields.预算金额]", 'in quotes, as in "预算金额"'),
        ("depth = -1", "bad depth '-1'"),
        ("depth = true", "bad depth"),
        ('delay = "nan"', "bad delay"),
        ("follow = 5", "follow"),
        ("Depth = 1\ndepth = 2", "twice"),
        ('encoding = "klingon"', "not a known encoding"),
        ('headers = { X = "a\\r\\nY: b" }', "line break"),
        ('headers = { X = "${SIFTNET_UNSET}" }', "SIFTNET_UNSET"),
        ('proxy = "ftp://me:hunter2@a.org"', "http://"),
        ("deny = " + "[" * 5000, "nested too deeply"),
    ],
)
def test_a_bad_config_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(BadInputError, match=cause) as raised:
        from_config(tmp_path, text)
    assert "\n" not in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_no_literal_secret_is_left_in_the_options_that_are_stored():
    order = read_order(
        {"seeds": "http://me:hunter2@a.org", "proxy": "me:hunter2@p.org:1", "headers": "Cookie: hunter2"}
    )
    assert order.seeds[0].url == "http://a.org/"
    assert masked(order.options.given()) == {
        "proxy": "http://***@p.org:1",
        "headers": {"Cookie": "***"},
        "sites": {"a.org": {"headers": {"Authorization": "***"}}},
    }
    for proxy in ("http://me:hunter2@${HOST}:1", "me:hunter2@${HOST}"):
        assert "hunter2" not in masked({"proxy": proxy})["proxy"]


def test_a_seeds_credentials_leave_its_sites_options_in_force():
    order = read_order({"seeds": "http://me:pw@a.b.org/", "sites": {"*.b.org": {"delay": 5}}})
    assert order.options.for_host("a.b.org").delay == 5
    assert order.options.for_host("c.b.org").headers == {}
