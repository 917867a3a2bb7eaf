"""The site that the stored crawls were made from. Its bytes must not change, so it borrows no page from other tests."""

import hashlib

from tests.support.web import Reply, Site, redirect, text_file

PORT = 9461
"""Stored ids are hashes of URLs, so the site needs the same one each time."""
ORIGIN = f"http://127.0.0.1:{PORT}"

FERRY = (
    "The harbour ferry will run twice an hour from the first of May, the council said on Monday. Two new boats "
    "have been bought from a yard up the coast, and each can carry ninety people with their bicycles. Traders at "
    "the fish market had asked for an earlier crossing, so the first one now leaves at half past five. Season "
    "tickets stay at last year's price, and children under twelve still travel for nothing."
)
EXHIBITION = (
    "今天上午，市图书馆举办了古籍修复展览。门票每张{}元，学生半价。"
    "工作人员现场演示了补纸、压平和装订的全过程，许多市民带着孩子前来参观。"
)
CANAL = (
    "Work on the canal began in a wet spring, when three hundred diggers camped along the valley with their families.",
    "The last lock was finished nine years later, and a barge of coal reached the town to the sound of church bells.",
)
LAMPS = "name = 'lamps'\nurl = '/lamps/'\n\n[fields]\nprice = { css = '.price', type = 'price' }\n"
SLOW = ("/slow/", "/slow/north", "/slow/south", "/slow/east")


def html(title, text, *links, after=""):
    menu = "".join(f'<li><a href="{link}">{link}</a></li>' for link in links)
    return (
        f"<!doctype html><html><head><title>{title}</title></head><body><nav><ul>{menu}</ul></nav>"
        f"<article><h1>{title}</h1><p>{text}</p></article>{after}</body></html>"
    )


def _tagged(body):
    tag = f'"{hashlib.sha256(body.encode()).hexdigest()[:8]}"'
    return lambda hit: (
        Reply(status=304) if hit.headers["If-None-Match"] == tag else Reply(body, headers={"ETag": tag})
    )


def _canal(number, pager):
    return html(
        "How the canal was dug", " ".join([CANAL[number - 1]] * 3), after=f'<div class="pager">{pager}</div>'
    )


def pages_of(run):
    """The site as that run finds it. The third is the one that the tests add."""
    links = [
        "/ferry",
        "/zh",
        "/closing",
        "/old",
        "/lamps/1",
        "/tides",
        "/canal",
        "/private",
        "mailto:a@b.example",
    ]
    links += ["/copy"] * (run > 1) + ["/reprint"] * (run > 2)
    form = '<form action="/search" role="search"><input type="search" name="q"><button>Search</button></form>'
    listed = f"<urlset><url><loc>{ORIGIN}/ferry</loc><lastmod>2025-03-01</lastmod></url></urlset>"
    tides = (
        "High water comes at ten past six, and again before midnight. Walkers should leave the sands by five."
    )
    return {
        "/robots.txt": text_file(f"User-agent: *\nDisallow: /private\nSitemap: {ORIGIN}/map.xml"),
        "/map.xml": text_file(listed, "application/xml"),
        "/": html("Harbour News", "News from the harbour and the valley, every weekday.", *links, after=form),
        "/ferry": _tagged(html("More ferries", FERRY, "https://elsewhere.example/")),
        "/copy": html("Ferry news", FERRY),
        "/reprint": html("From the Harbour News", f"Printed here by kind permission. {FERRY}"),
        "/zh": Reply(
            html("古籍修复展览", EXHIBITION.format(30 if run == 1 else 45)).encode("gbk"),
            content_type="text/html; charset=gbk",
        ),
        "/closing": html("The bakery closes", "The bakery on Mill Lane sells its last loaf on Saturday.")
        if run == 1
        else Reply(status=410),
        "/old": redirect("/new", 301),
        "/new": _tagged(html("A new address", "The museum has moved to the old railway station.")),
        "/lamps/1": _tagged(
            html("Desk lamp", 'A brass lamp with a green shade, for <b class="price">$49.50</b>.')
        ),
        "/tides": html("Tides", tides, after=f"<footer>Visitor {run}</footer>"),
        "/canal": _canal(
            1, '<span>1</span> <a href="/canal?page=2">2</a> <a rel="next" href="/canal?page=2">Next</a>'
        ),
        "/canal?page=2": _canal(
            2, '<a rel="prev" href="/canal">Previous</a> <a href="/canal">1</a> <span>2</span>'
        ),
        **{
            path: html(f"Walk {path}", f"The walk at {path} takes about {len(path)} hours.", *SLOW)
            for path in SLOW
        },
    }


def serve(run):
    return Site(pages_of(run), port=PORT)
