"""One fixture web that is broken in every well-known way."""

import gzip
import json
import time
import zlib

from tests.support.web import Reply, page, prose, redirect, text_file

CHINESE = (
    "今天上午，市图书馆举办了古籍修复展览，吸引了许多市民前来参观。工作人员现场演示了补纸、压平和装订的全过程。"
    * 2
)
TRADITIONAL = (
    "今天上午，市圖書館舉辦了古籍修復展覽，吸引了許多市民前來參觀。工作人員現場演示了補紙、壓平和裝訂的全過程。"
    * 2
)
JAPANESE = (
    "今朝、市立図書館で古い本の修理についての展示会が開かれ、たくさんの市民が見学に訪れました。職員が作業を実演しました。"
    * 2
)
SESSION = "0123456789abcdef0123456789abcdef"


def own_page(hit):
    return page(hit.path)


def endless(head=b"", chunk=b"x" * 65536, pause=0.0):
    yield head
    for _ in range(4000):
        time.sleep(pause)
        yield chunk


def links():
    late_base = (
        '<a href="resolved">x</a><p>'
        + "filler " * 2000
        + '</p><base href="/links/base/"><base href="/wrong/">'
    )
    elements = (
        '<map><area href="area"></map><iframe src="iframe"></iframe><frame src="frame">'
        '<svg><a xlink:href="svg">s</a></svg><a href="http://[bad">bad</a><a href="http://a b/">bad</a>'
        '<a href="mailto:a@b.test">m</a><a href="file:///etc/passwd">f</a><a href="javascript:void(0)">j</a>'
        '<a href=" \n spa\tced ">s</a><a href="..\\links\\slashes">b</a><a href="as|written[1]?b=%7e&a={x}">w</a>'
        f'<a href="/{"long" * 2000}">l</a><a href="http://例子.test/">i</a>'
    )
    gbk = page("查询", "/links/中文?q=中文", head='<meta charset="gbk">').encode("gbk")
    return {
        "/links/": page("Links", "late", "gbk", head='<link rel="next" href="rel">', body=elements)
        + '<a href="after">a</a>',
        "/links/late": page("Late base", body=late_base),
        "/links/gbk": Reply(gbk, content_type="text/html"),
        "/links/*": own_page,
    }


def identity():
    spellings = ["doc;jsessionid=AB12.node1", "doc?utm_source=x", f"doc?sid={SESSION}", "%64oc#part"]
    canonical = '<link rel="canonical" href="http://elsewhere.test/story">'
    return {
        "/one/": page("One", *spellings, "story?sid=1", "story?sid=2", "r1", "r2", "syndicated"),
        "/one/r1": redirect("target", 301),
        "/one/r2": redirect("r3", 308),
        "/one/r3": redirect("target", 303),
        "/one/syndicated": page("Syndicated", head=canonical),
        "/one/doc*": page("Document"),
        "/one/%64oc": page("Document"),
        "/one/*": own_page,
    }


def redirects():
    def needs_cookie(name, otherwise):
        return lambda hit: page(name) if f"{name}=1" in hit.headers.get("Cookie", "") else otherwise

    def refresh(content):
        return f'<html><head><meta http-equiv="Refresh" content="{content}"></head><body>One moment.</body></html>'

    kinds = [str(status) for status in (301, 302, 303, 307, 308)]
    others = "meta slow header loop endless/1 bounce detour ticking raw to-file noscript".split()  # noqa: SIM905
    return {
        "/r/": page("Redirects", *kinds, *others),
        **{f"/r/{kind}": redirect(f"to-{kind}", int(kind)) for kind in kinds},
        "/r/meta": refresh("0;URL='to-meta'"),
        "/r/slow": refresh("3; url=to-slow"),
        "/r/header": Reply("", headers={"Refresh": "0; url=to-header"}),
        "/r/loop": redirect("loop2"),
        "/r/loop2": redirect("loop"),
        "/r/endless/*": lambda hit: redirect(str(int(hit.path.rpartition("/")[2]) + 1)),
        "/r/bounce": needs_cookie("bounce", redirect("bounce", Set_Cookie="bounce=1")),
        "/r/detour": needs_cookie("detour", redirect("gate")),
        "/r/gate": redirect("detour", Set_Cookie="detour=1; Path=/"),
        "/r/ticking": page("Ticking", head='<meta http-equiv="refresh" content="5">'),
        "/r/raw": redirect("to-中".encode().decode("latin-1")),
        "/r/to-file": redirect("file:///etc/passwd"),
        "/r/noscript": page(
            "Noscript", head='<noscript><meta http-equiv="refresh" content="0;url=to-plain"></noscript>'
        ),
        "/r/*": own_page,
    }


def traps():
    def number(hit):
        return int(hit.path.rpartition("=")[2])

    def month(hit):
        year, month = divmod(int(hit.path[-7:-3]) * 12 + int(hit.path[-2:]), 12)
        days = [f"/t/day/{hit.path[-7:]}-{day:02}" for day in range(1, 29)]
        return page(
            hit.path[-7:], f"/t/month/{year}-{month + 1:02}", *days, text="There are no events this month."
        )

    def facets(hit):
        return page("Shop", *(f"{hit.path}&{name}=1" for name in "abcdefgh"), text=prose("shop"))

    def listing(hit):
        more = [f"list?page={number(hit) + 1}"] if number(hit) < 15 else []
        return "".join(f'<a href="{link}"></a>' for link in [f"item/{number(hit)}", *more])

    def deep(hit):
        return page(hit.path, *(["a/"] if hit.path.count("/") < 15 else []))

    starts = "grow/ calendar?m=1 month/2024-01 shop?x=1 offset?start=0 real?n=1 list?page=1 deep/"
    return {
        "/t/": page("Traps", *starts.split(), "gone", "gone-zh", "about-404"),
        "/t/grow/*": page("Again", "a/", "b/", text=prose("again")),
        "/t/calendar*": lambda hit: page(
            "", *(f"calendar?m={number(hit) + step}" for step in (1, -1)), text=""
        ),
        "/t/month/*": month,
        "/t/day/*": page("Day", text="There are no events on this day."),
        "/t/shop*": facets,
        "/t/offset*": lambda hit: page(
            "Results", f"offset?start={number(hit) + 20}", text="No more results."
        ),
        "/t/real*": lambda hit: page(hit.path, *([f"real?n={number(hit) + 1}"] if number(hit) < 20 else [])),
        "/t/list*": listing,
        "/t/item/*": own_page,
        "/t/deep/*": deep,
        "/t/gone": page("Page not found", text="Sorry, we could not find what you were looking for."),
        "/t/gone-zh": page("提示信息", text="抱歉，您访问的页面不存在或已被删除！"),
        "/t/about-404": page("What to do about 404 Not Found"),
    }


def directives():
    def meta(name, content):
        return f'<meta name="{name}" content="{content}">'

    return {
        "/d/": page(
            "Directives",
            *["noindex", "nofollow", "none", "header", "ours", "theirs", "late"],
            body='<a rel="ugc NoFollow" href="no">n</a>',
        ),
        "/d/noindex": page("Noindex", "yes", head=meta("ROBOTS", "NOINDEX, follow")),
        "/d/nofollow": page("Nofollow", "no-1", head=meta("robots", "index nofollow")),
        "/d/none": page("None", "no-2", head=meta("robots", "none")),
        "/d/header": Reply(
            page("Header", "no-3"), headers={"X-Robots-Tag": ["noindex", "siftnet: nofollow"]}
        ),
        "/d/ours": page("Ours", head=meta("siftnet", "noindex")),
        "/d/theirs": Reply(
            page("Theirs", head=meta("googlebot", "noindex")),
            headers={"X-Robots-Tag": "otherbot: noindex, nofollow"},
        ),
        "/d/late": page("Late", body=meta("robots", "noindex")),
        "/d/*": own_page,
    }


def listings(origin):
    def urlset(*entries):
        return (
            '<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
            + "".join(entries)
            + "</urlset>"
        )

    index = "".join(
        f"<sitemap><loc>{origin}/s/{name}</loc></sitemap>" for name in ("xml.html", "zipped", "text", "index")
    )
    rss = "<rss version='2.0'><channel><item><link>from-rss</link>"
    rss += "<pubDate>Tue, 05 Mar 2024 07:00:00 +0800</pubDate></item></channel></rss>"
    atom = "<feed xmlns='http://www.w3.org/2005/Atom'><entry><link href='from-atom'/></entry></feed>"
    json_feed = {"version": "https://jsonfeed.org/version/1.1", "items": [{"id": "1", "url": "from-json"}]}
    return {
        "/s/": page("Feeds", "rss", "atom", "json"),
        "/s/index": text_file(f"<sitemapindex>{index}</sitemapindex>", "application/xml"),
        "/s/xml.html": urlset("<url><loc> from-xml?a=1&b=2 </loc><lastmod>2024-03-05</lastmod></url>"),
        "/s/zipped": text_file(
            gzip.compress(urlset("<url><loc>/s/from-gzip</loc></url>").encode()), "application/octet-stream"
        ),
        "/s/text": text_file(f"\ufeff{origin}/s/from-text\r\n\r\nhttp://elsewhere.test/\r\n"),
        "/s/rss": text_file(rss, "text/html"),
        "/s/atom": text_file(atom, "application/atom+xml"),
        "/s/json": text_file(json.dumps(json_feed), "application/json"),
        "/s/*": own_page,
    }


ENCODED = {
    "gb2312": (CHINESE + "镕", "gbk", '<meta http-equiv="Content-Type" content="text/html; charset=gb2312">'),
    "gb18030": (CHINESE + "𠀀", "gb18030", '<meta charset="gb18030">'),
    "big5": (TRADITIONAL, "big5", '<meta charset="big5">'),
    "sjis": (JAPANESE, "shift_jis", '<meta charset="Shift_JIS">'),
    "untold-gbk": (CHINESE + "好", "gbk", ""),
    "untold-big5": (TRADITIONAL + "好", "big5", ""),
    "untold-sjis": (JAPANESE + "良", "shift_jis", ""),
    "bom": (CHINESE + "一", "utf-16", '<meta charset="gbk">'),
}
MISLABELLED = Reply(page("古籍", text=CHINESE).encode("gbk"), content_type="text/html; charset=utf-8")


def encodings():
    pages = {
        f"/e/{name}": Reply(page(name, text=text, head=head).encode(codec), content_type="text/html")
        for name, (text, codec, head) in ENCODED.items()
    }
    others = {"/e/wrong": MISLABELLED, "/e/meta": Reply("<meta", content_type="text/html")}
    return {"/e/": page("Encodings", *pages, *others), **pages, **others}


def files_and_limits():
    packer = zlib.compressobj(9, wbits=31)
    bomb = b"".join(packer.compress(bytes(2**20)) for _ in range(120)) + packer.flush()
    many = (
        "".join(f'<a href="http://elsewhere.test/{n}">{n}</a>' for n in range(20_000))
        + '<a href="last">last</a>'
    )
    sitemap_bomb = gzip.compress(b"<urlset>" + b" " * 60 * 2**20, 1)
    pages = {
        "/f/photo": lambda hit: Reply(endless(), content_type="image/jpeg"),
        "/f/film": lambda hit: Reply(endless(), content_type="video/mp4"),
        "/f/archive": lambda hit: Reply(endless(b"PK\x03\x04"), content_type="application/octet-stream"),
        "/f/disguised": lambda hit: Reply(endless(b"\x89PNG\r\n\x1a\n")),
        "/f/untyped": Reply(page("Untyped"), content_type=None),
        "/f/notes": text_file(prose("notes")),
        "/f/huge": lambda hit: Reply(endless()),
        "/f/bomb": Reply(bomb, headers={"Content-Encoding": "gzip"}),
        "/f/sitemap-bomb": text_file(sitemap_bomb, "application/gzip"),
        "/f/drip": lambda hit: Reply(endless(chunk=b"x", pause=0.2)),
        "/f/nested": "<div>" * 100_000,
        "/f/many": page("Many", body=many),
    }
    return {"/f/": page("Files", *pages), "/f/last": own_page, **pages}


def broken_web(origin):
    return {
        "/": page("Home", "/links/", "/one/", "/r/", "/t/", "/d/", "/s/", "/e/", "/f/"),
        "/robots.txt": text_file("User-agent: *\nDisallow:\nSitemap: /s/index\n"),
        **links(),
        **identity(),
        **redirects(),
        **traps(),
        **directives(),
        **listings(origin),
        **encodings(),
        **files_and_limits(),
    }
