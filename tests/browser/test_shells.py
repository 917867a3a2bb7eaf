import pytest

from crawler.html.page import Page
from crawler.html.script_links import find_script_links
from crawler.html.shells import is_shell
from crawler.inputs.seeds import parse_seed
from crawler.model.urls import url_key
from crawler.model.visits import Outcome
from crawler.parser.reading import Download, Rules, read
from tests.support.web import page, prose

APP = '<script src="/app.js"></script>'
MENU = "<nav>" + '<a href="/a">Section of the site</a>' * 30 + "</nav>"
DATA = "var quotes = " + repr([prose(n, 1) for n in range(3)]) + ";"


@pytest.mark.parametrize(
    "body",
    [
        f'<div id="root"></div>{APP}',
        f'<div id="app">加载中...</div>{APP}',
        f'{MENU}<div id="__next"><div class="spinner"></div></div><footer>{prose(1)}</footer>{APP}',
        '<app-root></app-root><script type="module" src="main.js"></script>',
        f"<noscript>You need to enable JavaScript to run this app.</noscript><div id=x1></div>{APP}",
        f"<h1>Quotes</h1><script>{DATA} quotes.forEach(q => document.write(q))</script>",
        f"<div><h2>{{{{ title }}}}</h2><p>{{{{ text }}}}</p></div>{APP}",
        f"{MENU}<main></main>{APP}",
        f"<div></div>{APP}",
        "<script>location.href = '/home'</script>",
        f"<p>This site requires JavaScript.</p>{APP}",
        "<div id=app></div><script>app.innerHTML = 'Drawn'</script>",
    ],
)
def test_a_page_that_waits_for_a_script_is_a_shell(body):
    assert is_shell(Page(f"<title>A title</title><body>{body}"))


@pytest.mark.parametrize(
    "html",
    [
        page("Article", head=APP),
        page("Short", text="We are closed today.", head=APP),
        page("Tiny", text="Closed.", head=APP),
        page("Comments", body='<div id="app"></div>' + APP),
        '<body><div id="root"></div>',
        '<body><div id="root"></div><script type="application/ld+json">{}</script>',
        '<body><script src="https://www.googletagmanager.com/gtag/js"></script>',
        f'<body><main><img src="a.jpg"></main>{APP}',
        f"<body>{MENU}{APP}",
        f'<body><p>Thank you.</p><a href="/">Home</a><div id="modal-root"></div><div id="fb-root"></div>{APP}',
        f'<body><form><input type="password"></form><div id="content"></div>{APP}',
        f"<body><pre>{{{{ a }}}} {{{{ b }}}} is how a template names values</pre>{APP}",
        "<body><p>Opening hours: nine to five.</p><script>document.write(new Date().getFullYear())</script>",
        f"<body><h2>JavaScript tips</h2><p>Python 脚本入门</p>{APP}",
        f"<body><p>Downloading is free.</p>{APP}",
        "<body><h1>Page 3</h1><div id=content></div><script>var n = 1; console.log(n)</script>",
        "<body><p>Open daily.</p><script>function tick() { document.getElementById('clock').innerHTML = "
        "new Date().toLocaleTimeString(); } setInterval(tick, 1000);</script>",
    ],
)
def test_a_page_that_is_only_short_is_no_shell(html):
    assert not is_shell(Page(html))


def test_a_shell_is_judged_before_it_could_be_a_soft_404():
    html = f'<title>Page not found</title><div id="app"></div>{APP}'.encode()
    reading = read(Download("http://a.test/", html, "text/html", "text/html"), Rules())
    assert (reading.outcome, reading.is_shell) == (Outcome.STORED, True)
    drawn = read(Download("http://a.test/", html, "text/html", "text/html", drawn=()), Rules())
    assert (drawn.reason, drawn.is_shell) == ("soft_404", False)


def test_urls_spelled_out_in_handlers_are_links_without_a_browser():
    html = """<a href="javascript:location.href='/a'">a</a> <a href="JavaScript:window.open('b.html', '_blank')">b</a>
        <tr onclick='window.location = "/c";'> <a onclick="location.href='/item/' + id">not whole</a>
        <a onclick="if (confirm('Sure?')) location.href='/delete'">x</a> <a href="#/route">r</a>"""
    found = find_script_links(Page(html, "http://a.test/x/"))
    assert sorted(found) == ["http://a.test/a", "http://a.test/c", "http://a.test/x/b.html"]


def test_routes_are_links_and_the_headings_of_a_route_are_not():
    hrefs = ["#/", "#/guide?id=setup", "#/other?id=far", "#!/old#top", "#setup", "#/list?page=2", "#/中文"]
    html = '<h2 id="setup"></h2><p id="2">' + "".join(f'<a href="{href}">x</a>' for href in hrefs)
    found = find_script_links(Page(html, "http://a.test/#/guide"), drawn=())
    routes = ["#/guide", "#/other", "#!/old", "#/list?page=2", "#/%E4%B8%AD%E6%96%87"]
    assert found == [f"http://a.test/{route}" for route in routes]


def test_a_seed_keeps_its_route_and_an_empty_route_is_the_page():
    assert parse_seed("https://a.test/#/guide").url == "https://a.test/#/guide"
    assert parse_seed("https://a.test/#top").url == "https://a.test/"
    assert url_key("https://a.test/#/") == url_key("https://a.test/")
