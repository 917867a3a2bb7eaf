"""TLS, proxies, the private-address rule, and the reuse of connections."""

import asyncio
import ssl
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace

import psutil
import pytest
import trustme

from crawler.net import pool, tls
from crawler.net.client import Client
from crawler.net.guard import PRIVATE
from crawler.net.jar import Jar
from crawler.net.messages import DownloadError, Request, Terms
from crawler.net.proxies import ranked
from crawler.net.redirects import follow
from crawler.policy.retries import Blame
from tests.net.odd_responses import PAGE, RawServer, length, raw
from tests.net.proxies import Proxy
from tests.support.servers import free_port

OK = raw(length())


def send(url, times=1, headers=None, **terms):
    """The last response's body, or the fault."""

    async def run():
        async with Client() as client:
            for _ in range(times):
                given = Terms(**{"may_be_private": True, "proxy": ""} | terms)
                response = await client.send(Request(url, headers=headers or {}), given)
            return response.body

    try:
        return asyncio.run(run())
    except DownloadError as error:
        return error.fault


@pytest.fixture(scope="module")
def root():
    return trustme.CA()


def pem(*authorities):
    return "".join(authority.cert_pem.bytes().decode() for authority in authorities)


def tls_of(authority, suites=None):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    if suites:
        context.set_ciphers(suites)
        context.maximum_version = ssl.TLSVersion.TLSv1_2
    certificate = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    with trustme.Blob(
        certificate.private_key_pem.bytes() + certificate.cert_chain_pems[0].bytes()
    ).tempfile() as path:
        context.load_cert_chain(path)
    return context


@pytest.mark.parametrize("suites", ["AES128-GCM-SHA256", "AES256-SHA", "ECDHE-RSA-AES128-SHA"])
def test_old_suites_work_and_the_certificate_is_still_checked(root, suites):
    with RawServer(lambda _: OK, tls_of(root, suites)) as server:
        assert send(server.url, certificates=pem(root)) == PAGE
        assert send(server.url).reason == "certificate"
        assert "mismatch" in send(server.url.replace("127.0.0.1", "localhost"), certificates=pem(root)).detail


def test_a_server_hello_without_secure_renegotiation_is_accepted():
    """OpenSSL's server always has RFC 5746, so this is only such a server's first message."""
    hello = b"\3\3" + bytes(range(32)) + b"\0" + b"\xc0\x2f" + b"\0"
    record = b"\x16\3\3\0%c\2\0\0%c%s" % (len(hello) + 4, len(hello), hello)
    incoming = ssl.MemoryBIO()
    client = tls.context(True).wrap_bio(incoming, ssl.MemoryBIO(), server_hostname="a.test")
    for data in (b"", record):
        incoming.write(data)
        with pytest.raises(ssl.SSLWantReadError):
            client.do_handshake()
    assert incoming.pending == 0


def test_a_missing_intermediate_is_named_and_can_be_given(root):
    middle = root.create_child_ca()
    with RawServer(lambda _: OK, tls_of(middle)) as server:
        fault = send(server.url, certificates=pem(root))
        assert "Testing CA #" in fault.detail and "ca_certificates" in fault.detail
        assert send(server.url, certificates=pem(middle)).reason == "certificate"
        assert server.requests == []
        assert send(server.url, certificates=pem(root, middle)) == PAGE


@pytest.mark.parametrize("scheme", ["http", "socks5"])
@pytest.mark.parametrize("is_secure", [False, True])
def test_a_proxy_carries_requests_and_a_wrong_password_is_its_fault(root, scheme, is_secure):
    with RawServer(lambda _: OK, tls_of(root) if is_secure else None) as server, Proxy("me:p@ss") as proxy:
        assert send(server.url, certificates=pem(root), proxy=f"{scheme}://me:p%40ss@{proxy.address}") == PAGE
        for login in ("me:wr0ng@", ""):
            fault = send(server.url, proxy=f"{scheme}://{login}{proxy.address}")
            assert (fault.reason, fault.blame) == ("proxy", Blame.HOST)
            assert "password" in fault.detail and "wr0ng" not in fault.detail
        assert len(server.requests) == len(proxy.targets) == 1
        assert not is_secure or b"Proxy-" not in server.requests[0]


def test_a_401_is_the_proxys_fault_only_if_the_proxy_made_it():
    def answer(request):
        server = b"nginx" if b"/members" in request else b"tinyproxy/1.11.1"
        return raw(b"Server: " + server, length(), status=b"HTTP/1.1 401 Unauthorized")

    with RawServer(answer) as proxy:
        assert send(f"{proxy.url}/", proxy=proxy.url).reason == "proxy"
        assert send(f"{proxy.url}/members", proxy=proxy.url, reads_errors=True) == PAGE


def test_a_socks_proxy_looks_the_name_up():
    with RawServer(lambda _: OK) as server, Proxy() as proxy:
        assert send(server.url.replace("127.0.0.1", "localhost"), proxy=f"socks5://{proxy.address}") == PAGE
        assert proxy.targets[0].startswith("localhost:")


def test_a_proxy_variable_without_a_scheme_means_http(root, monkeypatch):
    with RawServer(lambda _: OK, tls_of(root)) as server, Proxy() as proxy:
        monkeypatch.setenv("https_proxy", proxy.address)
        monkeypatch.setenv("no_proxy", "elsewhere.test")
        assert send(server.url, certificates=pem(root), proxy=None) == PAGE and proxy.targets


def test_failing_proxies_rest_and_cost_the_host_no_request(caplog):
    with RawServer(lambda _: OK, stays_open=True) as server, Proxy("me:pw") as locked, Proxy() as good:
        spares = (f"http://{locked.address}", f"socks5://{good.address}")
        assert send(server.url, 5, proxy=f"http://127.0.0.1:{free_port()}", spare_proxies=spares) == PAGE
        assert len(server.requests) == 5
    assert len(caplog.records) == 2


def test_a_proxy_that_hangs_is_left_at_the_next_try():
    async def run(url, terms):
        async with Client() as client:
            with pytest.raises(DownloadError):
                await client.send(Request(url), replace(terms, timeout=0.1))
            return await client.send(Request(url), terms)

    with (
        RawServer(lambda _: OK) as server,
        RawServer(lambda _: b"", stays_open=True) as hung,
        Proxy() as good,
    ):
        terms = Terms(may_be_private=True, proxy=hung.url, spare_proxies=(f"http://{good.address}",))
        assert asyncio.run(run(server.url, terms)).body == PAGE


def test_sites_spread_over_proxies_and_keep_theirs_when_another_goes():
    proxies, hosts = [f"http://p{n}:1" for n in range(4)], [f"site{n}.org" for n in range(400)]
    chosen = {host: ranked("\n".join(proxies), host)[0] for host in hosts}
    assert min(Counter(chosen.values()).values()) > 60
    for host, proxy in chosen.items():
        assert proxy == proxies[0] or ranked("\n".join(proxies[:0:-1]), f"www.{host}")[0] == proxy


def test_an_allowed_range_opens_no_other():
    with RawServer(lambda _: OK) as server, Proxy() as proxy:
        for url in (server.url, server.url.replace("127.0.0.1", "localhost")):
            for through in ("", f"http://{proxy.address}"):
                guarded = {"may_be_private": False, "proxy": through}
                assert send(url, networks=("198.18.0.0/15",), **guarded) is PRIVATE
                assert send(url, networks=("127.0.0.0/8", "::1/128"), **guarded) == PAGE
        assert len(server.requests) == 4


def test_a_kept_connection_serves_again_but_no_request_that_may_not_be_private():
    async def run(url):
        async with Client() as client:
            for _ in range(3):
                await client.send(Request(url), Terms(may_be_private=True, proxy=""))
            with pytest.raises(DownloadError, match="private"):
                await client.send(Request(url), Terms(proxy=""))

    with RawServer(lambda _: OK, stays_open=True) as server:
        asyncio.run(run(server.url))
        assert (server.connections, len(server.requests)) == (1, 3)


def test_bytes_after_a_body_never_become_the_next_response():
    with RawServer(lambda _: OK + raw(length(b"other"), body=b"other"), stays_open=True) as server:
        assert send(server.url, 2) == PAGE and server.connections == 2


def test_connections_stay_within_the_limit_of_open_files(monkeypatch, caplog):
    monkeypatch.setattr(pool, "_open_files", lambda: 24)

    async def run(servers):
        async with Client() as client:
            terms = Terms(may_be_private=True, proxy="")
            await asyncio.gather(*(client.send(Request(server.url), terms) for server in servers))
            await asyncio.sleep(0)
            ports = {server.server_address[1] for server in servers}
            return sum(bool(c.raddr) and c.raddr.port in ports for c in psutil.Process().net_connections())

    with ExitStack() as stack:
        servers = [stack.enter_context(RawServer(lambda _: OK, stays_open=True)) for _ in range(20)]
        assert asyncio.run(run(servers)) == 3
    assert [len(server.requests) for server in servers] == [1] * 20 and "ulimit -n" in caplog.text


def test_a_cookie_goes_back_byte_for_byte_through_a_server_that_hangs_up_unannounced():
    cookies = [b"town=caf\xe9; Max-Age=soon; Expires=never", b"bad=a\x01b", b'q="a b,c"']

    def answer(request):
        if b'Cookie: town=caf\xe9; q="a b,c"\r\n' in request:
            return OK
        lines = [b"Set-Cookie: " + cookie for cookie in cookies]
        return raw(b"Location: /", length(b""), *lines, body=b"", status=b"HTTP/1.1 302 Found")

    async def run(url):
        jar, terms = Jar(), Terms(may_be_private=True, proxy="")
        async with Client() as client:
            return await follow(
                lambda hop: jar.send(lambda sent: client.send(sent, terms), hop), Request(url)
            )

    with RawServer(answer) as server:
        assert asyncio.run(run(server.url + "/")).body == PAGE


def test_text_cannot_change_the_shape_of_a_request():
    with RawServer(lambda _: OK) as server:
        assert send(server.url, headers={"Referer": "a\r\nX-Other: b"}).reason == "bad_request"
        assert send(f"{server.url}/a b\tc?q=%zz中") == PAGE
        assert [request.split(b"\r\n")[0] for request in server.requests] == [
            b"GET /a%20b%09c?q=%zz%E4%B8%AD HTTP/1.1"
        ]
