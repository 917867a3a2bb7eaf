import signal
import socket
import threading
import time
from contextlib import closing

import psutil
import pytest

from crawler.config.options import COMMAND_OPTIONS, Options
from crawler.errors import BadInputError
from crawler.inputs.order import read_order
from crawler.runs.submit import submit
from crawler.web.access import SESSION_SECONDS, Access
from crawler.web.guard import BODY_BYTES
from crawler.web.orders import OPEN_OPTIONS
from tests.support.commands import printed_by
from tests.support.project import Project
from tests.support.servers import wait_until
from tests.support.web import page, tree
from tests.web.serving import Server, refusal

TOKEN = "a-token-for-these-tests"
HTML = {"Accept": "text/html"}


def test_it_listens_on_loopback_only(server):
    listening = [
        c for c in psutil.Process(server.process.process.pid).net_connections() if c.status == "LISTEN"
    ]
    assert [connection.laddr.ip for connection in listening] == ["127.0.0.1"]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "crawl.example", "127.0.0.1.example"])
def test_any_other_address_needs_a_token(host):
    for token in (None, "", "  "):
        with pytest.raises(BadInputError, match="CRAWLER_TOKEN"):
            Access.check(host, token, [])
    assert Access.check(host, TOKEN, []).token == TOKEN


def test_the_command_refuses_in_one_line(embedded, server):
    with pytest.raises(BadInputError, match="needs a token"):
        printed_by(embedded, "serve", "--allow-host=crawl.example")
    taken = embedded.run("serve", f"--port={server.base_url.port}", expect=2).stderr
    assert "in use" in taken and taken.count("\n") == 1


@pytest.mark.parametrize(
    "host", ["evil.example", "localhost.evil.example", "127.0.0.1@evil.example", "10.0.0.1", ""]
)
def test_another_host_is_refused(server, host):
    for address in ("/", "/api/crawls", "/metrics", "/static/base.css"):
        assert refusal(server.get(address, headers={"Host": host}))[0] == 403


@pytest.mark.parametrize("host", ["localhost:9", "LOCALHOST", "[::1]:8000"])
def test_a_tunnel_to_another_port_is_let_in(server, host):
    assert server.get("/api/crawls", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document", **HTML},
    ],
)
def test_another_origin_can_neither_read_nor_change(server, site, headers):
    assert refusal(server.delete("/api/crawls/gazette", headers=headers))[0] == 403
    assert refusal(server.get("/api/crawls/gazette/export", headers=headers))[0] == 403
    assert server.ask("/api/crawls/gazette")["pages"]


def test_another_site_may_link_to_a_view(server):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document", **HTML}
    assert server.get("/", headers=link).status_code == 200
    assert server.get("/", headers=link | {"Sec-Fetch-Dest": "iframe"}).status_code == 403


def test_a_plain_form_cannot_pose_as_json(server, outside):
    answer = server.post(
        "/api/crawls", content=f'{{"seeds": "{outside.url()}"}}', headers={"Content-Type": "text/plain"}
    )
    assert refusal(answer)[0] == 400


def test_request_sizes_are_limited(server):
    with socket.create_connection(("127.0.0.1", server.base_url.port)) as connection:
        connection.sendall(
            b"POST /api/crawls HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999999\r\n\r\n"
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    unannounced = (b" " * 2**16 for _ in range(BODY_BYTES // 2**16 + 1))
    assert (
        refusal(
            server.post("/api/crawls", content=unannounced, headers={"Content-Type": "application/json"})
        )[0]
        == 413
    )
    assert refusal(server.get("/api/search?q=" + "a" * 20_000))[0] == 414


def test_no_file_of_the_server_is_read(server, outside):
    secret = server.project.folder / "seeds.txt"
    secret.write_text(outside.url("/from-a-file"))
    seed = outside.url()
    generator = {"url": seed, "params": {"q": {"file": str(secret)}}}
    for body in (
        {"seeds": str(secret)},
        {"seeds": ["seeds.txt", "./seeds.txt", secret.as_uri()]},
        {"seeds": seed, "config": str(secret)},
        {"seeds": seed, " Config": str(secret)},
        {"seeds": seed, "templates": [str(secret)]},
        {"seeds": seed, "login": {"cookies": str(secret)}},
        {"seeds": seed, "sites": {outside.host: {"login": {"cookies": str(secret)}}}},
        {"seeds": seed, "generators": [generator]},
        {"seeds": seed, "sites": {outside.host: {"generators": [generator]}}},
    ):
        for address, more in (("/api/crawls", {}), ("/api/crawls/default/schedules", {"every": "1d"})):
            status, message = refusal(server.post(address, json=body | more))
            assert status == 400 and "from-a-file" not in message
    assert server.get("/static/..%2f..%2fguard.py").status_code == 404
    assert not outside.log


def test_no_variable_of_the_server_is_expanded(server, outside, site):
    variable = "${SERVER_SECRET}"
    for options in (
        {"headers": {"X-Key": variable}},
        {"Headers": f"Accept: {variable}"},
        {"proxy": f"http://user:{variable}@{outside.host}"},
        {"sites": {outside.host: {"headers": [f"X-Key: a{variable}"]}}},
        {"login": {"url": outside.url(), "username": "a", "password": variable}},
    ):
        for address, more in (("/api/crawls", {}), ("/api/crawls/default/schedules", {"every": "1d"})):
            status, message = refusal(server.post(address, json={"seeds": outside.url()} | options | more))
            assert status == 400 and "command line" in message
    assert (
        refusal(server.post("/api/crawls/gazette/schedules", json={"every": "1d", "proxy": outside.origin}))[
            0
        ]
        == 400
    )
    assert not outside.log


def test_a_run_with_secrets_takes_no_seed_of_a_caller(server, serve, outside):
    release = threading.Event()
    site = serve({"/": lambda hit: release.wait(100) and page("Members")})
    order = read_order(
        {"crawl": "members", "seeds": site.url(), "headers": "X-Key: ${SERVER_SECRET}"}, variables=False
    )
    with closing(server.project.backends()) as backends:
        submit(backends, order)
    wait_until(lambda: site.fetched)
    answer = server.post("/api/crawls", json={"crawl": "members", "seeds": outside.url()})
    release.set()
    assert "sends credentials" in refusal(answer)[1]
    assert "a-secret-of-the-server" not in str(server.finished("members"))
    assert site.log[-1].headers["X-Key"] == "a-secret-of-the-server" and not outside.log


@pytest.mark.parametrize(
    "line", ["config = a.toml", 'headers = {"X-Key": "${SERVER_SECRET}"}', "crawl = other"]
)
def test_the_consoles_forms_take_no_option_that_the_api_refuses(server, site, line):
    for address in ("/new", "/crawls/gazette/edit"):
        assert refusal(server.post(address, json={"seeds": site.url(), "others": [line]}))[0] == 400


def test_every_option_has_been_judged():
    assert {*Options.model_fields, *COMMAND_OPTIONS} - OPEN_OPTIONS == {"crawl", "config", "login"}


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """A server with a token. The last test kills it."""
    project = Project(tmp_path_factory.mktemp("locked"), CRAWLER_TOKEN=TOKEN, PARSE_PROCESSES=1)
    with closing(project), closing(Server(project, "--allow-host=Crawl.Example:443")) as server:
        yield server


def test_with_a_token_only_health_and_the_way_in_are_open(locked):
    server = locked
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    closed = [
        (m, path)
        for path, methods in server.get("/openapi.json", headers=bearer).json()["paths"].items()
        for m in methods
    ]
    closed += [("GET", "/"), ("GET", "/openapi.json"), ("GET", "/static/%2e%2e/api/crawls")]
    for wrong in ({}, {"Authorization": "Bearer é".encode()}, {"Cookie": f"siftnet_session={TOKEN}"}):
        answers = {path: server.request(method, path, headers=wrong).status_code for method, path in closed}
        assert {path: status for path, status in answers.items() if status not in (401, 404)} == {
            "/healthz": 200
        }
    assert server.get("/", headers=bearer | {"Host": "crawl.example"}).status_code == 200
    assert server.get("/", headers=bearer | {"Host": "evil.example"}).status_code == 403

    assert 'name="token"' in server.get("/new", headers=HTML).text
    assert refusal(server.post("/sign-in", json={"token": "a guess"}))[0] == 401
    cookie = server.post("/sign-in", json={"token": TOKEN}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite" in cookie and TOKEN not in cookie
    assert server.get("/api/crawls").status_code == 200
    server.post("/sign-out")
    assert server.get("/api/crawls").status_code == 401
    assert TOKEN not in server.process.stdout + server.process.stderr


def test_a_session_ends_with_its_time_or_its_token(monkeypatch):
    session = Access(TOKEN).new_session()
    assert Access(TOKEN).is_session(session)
    assert not Access("another").is_session(session) and not Access(TOKEN).is_session("9" + session)
    later = time.time() + SESSION_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert not Access(TOKEN).is_session(session)


def test_no_process_outlives_a_killed_server(locked, serve):
    locked.headers["Authorization"] = f"Bearer {TOKEN}"
    locked.send_json("/api/crawls", seeds=serve(tree(1)).url(), delay=0)
    locked.finished("default")
    assert locked.ask("/api/search", q="page")["hits"]
    children = psutil.Process(locked.process.process.pid).children(recursive=True)
    assert len(children) >= 3
    locked.process.send(signal.SIGKILL)
    locked.process.process.wait()

    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_until(lambda: not any(map(is_alive, children)))
