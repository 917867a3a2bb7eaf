import json

import pytest

from crawler.errors import BadInputError
from crawler.inputs.cookie_files import Cookie, for_site, read_cookies
from crawler.inputs.order import read_order
from crawler.login import echoes, http
from crawler.policy.login_urls import is_logout, is_same_page

LINES = (
    "# Netscape HTTP Cookie File\n\n#HttpOnly_.example.org\tTRUE\t/\tTRUE\t4102444800\tsid\ta b=c\n"
    "example.org\tFALSE\t/docs\tFALSE\t0\tempty\t\nexample.org\tFALSE\t/\tFALSE\t1000\told\tx\n"
)
COOKIES = [
    Cookie("example.org", True, "/", True, 4102444800, "sid", "a b=c", True),
    Cookie("example.org", False, "/docs", False, 0, "empty", ""),
]
SID = {
    "domain": ".example.org",
    "path": "/",
    "secure": True,
    "httpOnly": True,
    "name": "sid",
    "value": "a b=c",
}
EMPTY = {"domain": "example.org", "path": "/docs", "name": "empty", "value": ""}


@pytest.mark.parametrize(
    "data",
    [
        LINES.encode(),
        LINES.replace("\n", "\r\n").encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.replace("\t", "   ").replace("TRUE", "true").encode(),
        json.dumps(
            [SID | {"expirationDate": 4102444800.0, "hostOnly": False}, EMPTY | {"session": True}]
        ).encode(),
        json.dumps(
            {"cookies": [SID | {"expires": "2100-01-01T00:00:00Z"}, EMPTY | {"expires": -1}]}
        ).encode(),
    ],
)
def test_every_export_gives_the_same_cookies(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    assert read_cookies(tmp_path / "file") == COOKIES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no cookies"),
        ("sid=hidden; other=1", "line 1 does not have the seven"),
        ('[{"name": "sid", "value": "hidden"}]', "cookie 1 lacks a domain"),
        ('[{"value": "hidden"', "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ("example.org\tFALSE\t/\tFALSE\t1000\tsid\thidden", "has expired"),
        ("example.org\tFALSE\t/\tFALSE\tsoon\tsid\thidden", "line 1 has an expiry"),
    ],
    ids=range(7),
)
def test_a_bad_cookie_file_is_explained_without_being_quoted(tmp_path, text, cause):
    (tmp_path / "file").write_text(text)
    with pytest.raises(BadInputError, match=cause) as raised:
        read_cookies(tmp_path / "file")
    assert "hidden" not in str(raised.value)


def test_only_the_crawled_sites_cookies_leave_the_file():
    assert for_site(COOKIES, "other.org") == []
    assert for_site(COOKIES, "www.example.org:8443")[0] == [
        "https://example.org/",
        "sid=a b=c; Path=/; Domain=example.org; Secure; HttpOnly",
    ]


@pytest.mark.parametrize(
    ("login", "cause"),
    [
        ("user=ada password=hidden", "environment variable"),
        ("ada:hidden", "write it as"),
        ("user=ada pass=hidden", "it takes only"),
        ("user=ada password='hidden", "bad login"),
        ({"url": "https://ada:hidden@a.test/", "password": "${PATH}"}, "without a password"),
        ({"password": "${PATH}", "user": ["hidden"]}, "bad login"),
        ({"password": "${NOT_SET_ANYWHERE}"}, "NOT_SET_ANYWHERE, which is not set"),
        ("cookies=missing.txt", "cannot read the cookie file"),
    ],
)
def test_a_bad_login_is_explained_without_being_quoted(login, cause):
    with pytest.raises(BadInputError, match=cause) as raised:
        read_order({"seeds": "https://a.test/", "login": login})
    assert "hidden" not in str(raised.value)


def test_a_config_files_cookies_lie_beside_it(tmp_path):
    (tmp_path / "cookies.txt").write_text(LINES)
    (tmp_path / "crawl.toml").write_text('[sites.example.org.login]\nCookies = "cookies.txt"')
    options = read_order({"config": tmp_path / "crawl.toml"}).options
    assert options.for_host("example.org").login.cookies == str(tmp_path / "cookies.txt")


def test_logout_urls_are_told_from_pages_about_logging_out():
    leaving = "/logout /users/sign_out /LogOff.aspx /wp-login.php?action=logout /w?title=Special:UserLogout"
    staying = "/blog/how-to-logout /logout-tips /search?q=logout /login?next=/logout /catalogout"
    assert all(is_logout(f"https://a.test{path}") for path in leaving.split())
    assert not any(is_logout(f"https://a.test{path}") for path in staying.split())


def test_the_login_page_is_known_whatever_way_back_it_carries():
    assert is_same_page("https://a.test/in?next=/x", "https://a.test/in/")
    assert is_same_page("https://a.test/i.php?do=login&id=4", "https://a.test/i.php?do=login")
    assert not is_same_page("https://a.test/i.php?do=show", "https://a.test/i.php?do=login")
    assert not is_same_page("https://a.test/i.php?do=show", "https://a.test/i.php")


def test_digest_gives_the_answer_of_rfc_2617s_example(monkeypatch):
    monkeypatch.setattr(http.secrets, "token_hex", lambda _: "0a4f113b")
    offered = (
        'Digest realm="testrealm@host.com", qop="auth,auth-int", nonce="dcd98b7102dd2f0e8b11d0f600bfb0c093"'
    )
    challenge = http.best_challenge(['Basic realm="x"', offered])
    sent = http.authorization(challenge, "Mufasa", "Circle Of Life", "GET", "http://a.test/dir/index.html", 1)
    assert 'response="6629fae49393a05397450978507c4ef1"' in sent


def test_masking_spares_a_password_that_is_a_common_word_and_a_forms_token():
    secrets = echoes.spellings("ada", "admin", ["sid=0123456789abcdef", "csrftoken=fedcba9876543210"])
    assert (
        echoes.without(secrets, b"/admin 0123456789abcdef fedcba9876543210") == b"/admin *** fedcba9876543210"
    )
