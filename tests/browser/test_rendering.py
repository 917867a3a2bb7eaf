"""One crawl of a site whose pages each do one thing that scripts do."""

import asyncio
import json
import socket
import threading
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest
from aiohttp import web

from crawler.store.schema import VISITS
from tests.login.members import PASSWORD, Members
from tests.support.browser import needs_browser
from tests.support.project import Project
from tests.support.web import Reply, Site, page, prose, redirect, text_file

pytestmark = needs_browser

DRAW = """function draw(title, text, more = "") {
    document.getElementById("app").innerHTML = `<article><h1>${title}</h1><p>${text}</p>${more}</article>` }"""
CHINESE = "渡轮每天早上从港口出发，沿着运河经过三座桥，中午之前到达岛上的集市。" * 4


def shell(code):
    return f'<!doctype html><body><div id="app"></div><script src="/draw.js"></script><script>{code}</script>'


def drawn(name, more="", before=""):
    return shell(f"{before}; draw('{name}', '{prose(name)}', {json.dumps(more)})")


def fetching(name, call):
    return shell(f"{call}.then(r => r.text()).then(text => draw('{name}', text))")


class EchoServer:
    """Answers a WebSocket's message with an article's text."""

    def __init__(self):
        listener = socket.create_server(("127.0.0.1", 0))
        self.host = f"127.0.0.1:{listener.getsockname()[1]}"
        self._loop = asyncio.new_event_loop()
        self._runner = self._loop.run_until_complete(self._start(listener))
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    async def _start(self, listener):
        runner = web.ServerRunner(web.Server(self._answer), shutdown_timeout=1)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        return runner

    async def _answer(self, request):
        peer = web.WebSocketResponse()
        await peer.prepare(request)
        async for message in peer:
            await peer.send_str(prose(message.data))
        return peer

    def close(self):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)


def reaching_for(other, udp_port):
    return f"""const other = '{other.origin}', ws = 'ws://{other.host}';
        fetch(other + '/fetch', {{mode: 'no-cors'}}).catch(() => {{}}); fetch('/bounce').catch(() => {{}});
        new WebSocket(ws + '/socket'); new EventSource(other + '/events'); navigator.sendBeacon(other + '/beacon');
        const code = `fetch("${{other}}/worker"); new WebSocket("${{ws}}/worker-socket")`;
        new Worker(URL.createObjectURL(new Blob([code]))); new SharedWorker(URL.createObjectURL(new Blob([code])));
        navigator.serviceWorker.register('/service.js');
        for (const rel of ['prefetch', 'preconnect', 'stylesheet'])
            document.head.append(Object.assign(document.createElement('link'), {{rel, href: other + '/' + rel}}));
        const call = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{udp_port}'}}]}});
        call.createDataChannel('x'); call.setLocalDescription()"""


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    other, echo = Site({"/*": "private"}), EchoServer()
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    clicks = """<a href="javascript:go(1)">one</a> <span onclick="go(2)">two</span> <a id="third">three</a>
        <a href="javascript:void(window.open('/made/' + 4))">four</a> <a href="/made/5">five</a>
        <span onclick="fetch('/change', {method: 'POST'})">like</span> <span onclick="go('gone')">Delete</span>
        <form method="post" action="/change"><button onclick="this.form.submit()">Send</button></form>
        <img src="/photo.png"><style>@font-face {font-family: x; src: url(/font.woff)} p {font-family: x}</style>"""
    own_names = """var URL = '/api'; const navigation = {};
        function scrollTo(id) { document.getElementById(id).focus() }"""
    shells = {
        "/fetch": Reply(
            fetching("Fetch", "fetch('/api/moved', {method: 'POST', body: 'q'})"), headers={"ETag": '"1"'}
        ),
        "/late": shell(f"setTimeout(() => draw('Late', '{prose('late')}'), 700)"),
        "/polls": drawn("Polls", before="setInterval(() => fetch('/api/poll?t=' + Date.now()), 50)"),
        "/clicks": drawn("Clicks", clicks, f"{own_names}; function go(n) {{ location.href = '/made/' + n }}")
        + "<script>third.addEventListener('click', () => history.pushState(0, '', '/made/3'))</script>",
        "/shadow": shell(
            f"app.attachShadow({{mode: 'open'}}).innerHTML = '<h1>S</h1><p>{prose('shadow')}</p>'"
        ),
        "/gbk": Reply(
            shell(f"draw('渡轮', '{CHINESE}')").encode("gbk"), content_type="text/html; charset=gbk"
        ),
        "/moves": shell("location.replace('/made/' + 6)"),
        "/challenge": lambda hit: (
            page("Passed")
            if "pass=1" in hit.headers.get("Cookie", "")
            else shell("document.cookie = 'pass=1'; location.reload()")
        ),
        "/flaky": fetching("Flaky", "fetch('/api/flaky')"),
        "/forbidden": fetching("Forbidden", "fetch('/secret/data')"),
        "/socket": shell(
            f"const s = new WebSocket('ws://{echo.host}/'); s.onopen = () => s.send('socket');"
            "s.onmessage = event => draw('Socket', event.data)"
        ),
        "/reaches": drawn(
            "Reaches",
            f'<iframe src="{other.url("/frame")}"></iframe>',
            reaching_for(other, udp.getsockname()[1]),
        ),
    }
    site = Site(
        shells
        | {
            "/": page("Home", *shells),
            "/robots.txt": text_file("User-agent: *\nDisallow: /secret/"),
            "/draw.js": text_file(DRAW, "text/javascript"),
            "/service.js": text_file(f"fetch('{other.url('/service')}')", "text/javascript"),
            "/api/moved": redirect("/api/text", 307),
            "/api/text": lambda hit: text_file(prose(hit.method + hit.body.decode())),
            "/api/poll*": text_file("nothing new"),
            "/api/flaky": lambda hit: text_file(prose("flaky")) if hit.count > 1 else Reply("", 500),
            "/bounce": redirect(other.url("/bounced")),
            "/made/*": lambda hit: page(hit.path),
        }
    )
    members = Members(Site, size=0, links=["/app"])
    project = Project(tmp_path_factory.mktemp("rendering"), PASSWORD=PASSWORD, PARSE_PROCESSES=1)
    (project.folder / "crawl.toml").write_text(
        f'[sites."{echo.host}"]\nallow_private = true\n[sites."{members.site.host}"]\nlogin = "{members.login}"'
    )
    try:
        # A limit on contexts must not have one host's pages wait behind the other's idle tabs.
        flags = ["-s", "PLAYWRIGHT_MAX_CONTEXTS=1"]
        project.crawl(site.url(), members.site.url("/login"), config="crawl.toml", flags=flags)
        pages = {record["url"].removeprefix(site.origin): record for record in project.records()}
        yield SimpleNamespace(site=site, other=other, udp=udp, members=members, project=project, pages=pages)
    finally:
        for thing in (project, site, members.site, other, echo, udp):
            thing.close()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/fetch", prose("POSTq")),
        ("/late", prose("late")),
        ("/polls", prose("Polls")),
        ("/shadow", prose("shadow")),
        ("/gbk", CHINESE),
        ("/challenge", prose("Passed")),
        ("/flaky", prose("flaky")),
        ("/socket", prose("socket")),
    ],
    ids=lambda value: value[:10] if value.startswith("/") else "",
)
def test_the_record_holds_what_the_script_drew(crawled, path, text):
    assert text in crawled.pages[path]["text"]
    assert crawled.pages[path]["warnings"] == []


def test_links_made_by_script_are_followed(crawled):
    assert {path for path in crawled.pages if "made" in path} == {f"/made/{n}" for n in range(1, 7)}
    assert crawled.pages["/made/6"]["aliases"] == [crawled.site.url("/moves")]


def test_clicks_change_nothing_and_images_and_fonts_are_not_fetched(crawled):
    assert not {"/change", "/made/gone", "/photo.png", "/font.woff"} & crawled.site.fetched.keys()


def test_the_browser_asks_for_no_page_again_and_scripts_are_cached(crawled):
    fetched = crawled.site.fetched
    assert fetched["/"] == fetched["/reaches"] == fetched["/socket"] == 1
    assert fetched["/draw.js"] <= 2


def test_the_browser_reaches_no_private_address(crawled):
    assert crawled.site.fetched["/bounce"] == 1
    assert crawled.other.log == []
    crawled.udp.setblocking(False)
    with pytest.raises(BlockingIOError):
        crawled.udp.recv(100)
    assert "private address" in " ".join(crawled.pages["/reaches"]["warnings"])


def test_robots_txt_covers_what_scripts_ask_for(crawled):
    assert "/secret/data" not in crawled.site.fetched
    assert "robots.txt disallows" in " ".join(crawled.pages["/forbidden"]["warnings"])


def test_the_browser_has_a_logins_session_cannot_end_it_and_gets_a_new_one(crawled):
    members = crawled.members
    assert prose("api") in crawled.pages[members.site.url("/app")]["text"]
    assert members.attempts == 2 and "/logout" not in members.site.fetched


def test_the_next_run_cannot_take_an_unchanged_shell_for_an_unchanged_page(crawled):
    with closing(crawled.project.backends()) as backends:
        ids = [crawled.pages[path]["id"] for path in ("/fetch", "/")]
        shell_visit, static_visit = map(backends.store.get(VISITS, ids).get, ids)
        assert f"render:{crawled.site.host}" in backends.frontier.board.names("render:")
    assert "body" in static_visit and not {"etag", "body"} & shell_visit.keys()


def test_a_crash_and_a_script_that_never_ends_cost_no_other_page(embedded, serve):
    def kill_browser(hit):
        if hit.count == 1:
            for child in psutil.Process(worker.process.pid).children(recursive=True):
                if (
                    "--remote-debugging-pipe" in (command := " ".join(child.cmdline()))
                    and "--type=" not in command
                ):
                    child.kill()
        return text_file(prose("crash"))

    site = serve(
        {
            "/": page("Home", "/crash", "/hangs", "/after", body="<script>document.title = 'Drawn'</script>"),
            "/crash": fetching("Crash", "fetch('/api')"),
            "/hangs": shell("while (true) {}"),
            "/after": drawn("After"),
            "/api": kill_browser,
            "/draw.js": text_file(DRAW, "text/javascript"),
        }
    )
    worker = embedded.start_crawl(
        site.url(), render="always", timeout=5, flags=["-s", "RETRY_TIMES=1"], host_concurrency=1
    )
    worker.wait()
    pages = embedded.pages()
    assert pages.keys() == {"/", "/crash", "/after"} and prose("crash") in pages["/crash"]["text"]
    assert "The browser crashed" in worker.stderr
    assert embedded.why(site.url("/hangs"))["reason"] == "timeout"
    assert "rendered" in embedded.why(site.url())["text"] and site.fetched["/"] == 1
