import asyncio
import socket
import ssl
import traceback
from urllib.parse import quote

import aiohttp
import httpx
import pytest
import requests
import trustme

from crawler import CrawlerError, afetch, fetch, limits
from crawler.errors import BadInputError, PageError, UnavailableError
from tests.extraction.samples import CHINESE, ENGLISH
from tests.extraction.server import PAGE, serving
from tests.support.web import Reply

TRUST = ssl.create_default_context()  # loading the roots for each httpx client would take most of the time
SECRET = {"Authorization": "Bearer hunter2"}


@pytest.fixture(scope="module")
def site():
    with serving() as server:
        yield server


def requests_session(headers):
    session = requests.Session()
    session.headers.update(headers)
    return session


BLOCKING = {
    "httpx": lambda headers: httpx.Client(headers=headers, verify=TRUST),
    "requests": requests_session,
}
ASYNC = {
    "async httpx": lambda headers: httpx.AsyncClient(headers=headers, verify=TRUST),
    "aiohttp": lambda headers: aiohttp.ClientSession(
        headers=headers, cookie_jar=aiohttp.CookieJar(unsafe=True)
    ),
}


@pytest.fixture(params=["fetch", "afetch", *BLOCKING, *ASYNC])
def get(request):
    """Every way to fetch a URL. The caller's clients carry a secret."""
    way = request.param

    async def with_async_client(url, **options):
        async with ASYNC[way](SECRET) as client:
            return await afetch(url, client=client, **options)

    def get(url, **options):
        if way in BLOCKING:
            with BLOCKING[way](SECRET) as client:
                return fetch(url, client=client, **options)
        if way == "fetch":
            return fetch(url, **options)
        return asyncio.run((afetch if way == "afetch" else with_async_client)(url, **options))

    get.has_client = way in BLOCKING | ASYNC
    return get


def test_a_page_comes_under_its_final_url_with_the_callers_id(get, site):
    document = get(f"{site.url}/hops/{limits.REDIRECT_HOPS}", id="doc-7")
    assert (document.id, document.status, document.url, document.text) == (
        "doc-7",
        200,
        f"{site.url}/page",
        ENGLISH,
    )
    assert document.to_dict()["id"] == "doc-7"
    assert site.requests[-1]["User-Agent"] == limits.USER_AGENT
    assert ("Authorization" in site.requests[-1]) == get.has_client


def test_compression_charsets_cookie_bounces_and_refreshes_are_handled(get, site):
    for route in ("gzip", "deflate", "cookie", "refresh/%2Fpage", "endless/302"):
        assert get(f"{site.url}/{route}").text == ENGLISH
    assert get(f"{site.url}/gbk", user_agent="mine/1").text == CHINESE
    assert site.requests[-1]["User-Agent"] == "mine/1"


@pytest.mark.parametrize(
    ("route", "error", "cause"),
    [
        ("404", PageError, "HTTP 404"),
        ("503", UnavailableError, "HTTP 503"),
        ("thin", PageError, "thin text"),
        ("image", PageError, "image/png"),
        ("huge", PageError, "larger than 10 MiB"),
        ("endless/200", PageError, "larger than 10 MiB"),
        ("bomb", PageError, "when decompressed"),
        ("broken-gzip", PageError, "cut short"),
        ("cut", UnavailableError, "/cut"),
        (f"hops/{limits.REDIRECT_HOPS + 1}", PageError, "more than 20 redirects"),
    ],
)
def test_every_failure_is_one_line_with_its_cause(get, site, route, error, cause):
    with pytest.raises(error, match=cause) as raised:
        get(f"{site.url}/{route}")
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("part", ["headers", "body"])
def test_the_timeout_covers_a_server_that_drips(get, site, part):
    with pytest.raises(UnavailableError, match=r"timed out after 0\.2 s"):
        get(f"{site.url}/drip/{part}", timeout=0.2)


def test_only_http_and_https_are_fetched_also_after_a_redirect(get, site, tmp_path):
    (tmp_path / "page.html").write_bytes(PAGE)
    for url in ((tmp_path / "page.html").as_uri(), site.url.replace("http", "ftp")):
        with pytest.raises(BadInputError, match="not an http or https URL"):
            get(url)
        with pytest.raises(PageError, match="not an http or https URL"):
            get(f"{site.url}/to/{quote(url, safe='')}")


def test_a_clients_credentials_never_reach_another_site(get, site):
    with serving() as other:
        target = quote(f"{other.url}/page", safe="")
        assert get(f"{site.url}/to/{target}").text == ENGLISH
        if get.has_client:
            with pytest.raises(PageError, match="thin text"):
                get(f"{site.url}/refresh/{target}")
        assert [headers["Authorization"] for headers in other.requests] == [None]


def test_certificates_are_verified(get):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with serving(tls) as server, pytest.raises(CrawlerError, match=r"(?i)certificate"):
        get(f"{server.url}/page")


def test_credentials_in_a_url_are_sent_and_never_shown(site):
    secret = "hunter2"
    signed = site.url.replace("//", f"//ada:{secret}@")
    assert fetch(f"{signed}/page").url == f"{site.url}/page"
    assert site.requests[-1]["Authorization"].startswith("Basic ")
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        refused = f"http://ada:{secret}@127.0.0.1:{unlistening.getsockname()[1]}/"
        for url in (
            f"{signed}/404",
            f"{site.url}/thin?api_key={secret}",
            refused,
            f"ftp://a:{secret}/@127.0.0.1",
        ):
            with pytest.raises(CrawlerError) as raised:
                fetch(url)
            assert secret not in "".join(traceback.format_exception(raised.value))


def test_the_proxy_variables_apply_and_no_password_comes_from_netrc(serve, tmp_path, monkeypatch):
    long_header = {"Content-Security-Policy": "x" * 20_000}
    proxy, direct = serve({"http*": Reply(PAGE)}), serve({"/": Reply(PAGE, headers=long_header)})
    (tmp_path / "netrc").write_text("default login ada password hunter2")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", f"bob:word@{proxy.host}")
    for bypassed in ("elsewhere.invalid", "127.0.0.1"):
        monkeypatch.setenv("no_proxy", bypassed)
        assert fetch(direct.url()).text == ENGLISH
    (relayed,), (plain,) = proxy.log, direct.log
    assert (relayed.path, relayed.headers["Proxy-Authorization"]) == (direct.url(), "Basic Ym9iOndvcmQ=")
    assert relayed.headers["Authorization"] is plain.headers["Authorization"] is None


def test_fetch_works_inside_a_running_loop_and_afetch_takes_a_blocking_client(site):
    async def both():
        with requests.Session() as session:
            return fetch(f"{site.url}/page").text, (await afetch(f"{site.url}/page", client=session)).text

    assert asyncio.run(both()) == (ENGLISH, ENGLISH)


def test_the_callers_client_keeps_its_transport_and_agent_and_stays_open():
    def answer(request):
        return httpx.Response(
            200, html=PAGE.decode().replace("Harbour reopens", request.headers["User-Agent"])
        )

    with httpx.Client(transport=httpx.MockTransport(answer), headers={"User-Agent": "mine/2"}) as client:
        assert fetch("http://site.invalid/", client=client).title == "mine/2"
        assert not client.is_closed


@pytest.mark.parametrize(
    "options",
    [{"timeout": 0}, {"timeout": "5"}, {"user_agent": "a\r\nX: b"}, {"client": object()}, {"extractor": "x"}],
)
def test_a_bad_argument_is_refused_before_any_request(site, options):
    before = len(site.requests)
    with pytest.raises(BadInputError):
        fetch(f"{site.url}/page", **options)
    assert len(site.requests) == before
