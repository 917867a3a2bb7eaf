"""A small invented site, in English and Chinese: news, a shop, a reprint, and a page that attacks its reader."""

from html import escape
from pathlib import Path
from string import Template

from tests.support.web import Reply, page, prose

STYLE = (
    "<style>body{font-family:Georgia,serif;margin:0;color:#222}header{background:#23405c;color:#fff;padding:14px 28px}"
    "header a{color:#cfe3f5;margin-left:18px}article{padding:8px 28px}.price{font-size:26px;color:#a23}"
    "th{text-align:left;padding-right:24px}</style>"
)
NEWS = {
    "Night ferry returns to the harbour": "The night ferry will sail again from April, until midnight.",
    "Bridge repairs end a month early": "Buses return to the old bridge on Monday, and the relief ferry stops running.",
    "Ferry fares frozen for another year": "A single ferry ticket stays at 3 pounds, the harbour board has decided.",
    "Island museum opens its lantern room": "Visitors who come by ferry pay half, and children go in free all summer.",
    "Canal festival draws record crowds": "Twelve thousand people lined the towpath to watch the boat parade.",
    "New signal box for the valley railway": "Trains will meet every ferry once the second track is in use.",
}
CHINESE = {
    "港口夜间渡轮四月恢复运营": "停运两年的夜间渡轮将于四月恢复运营。末班船在午夜出发，票价为三元。"
    "港务局表示，新的码头已经通过验收，候船大厅可以同时容纳八百名乘客。岛上居民凭证件可以免费乘船。",
    "跨海大桥维修提前完工": "跨海大桥的维修工程比计划提前一个月完工。公交车下周一恢复通行，临时渡轮同日停航。"
    "施工单位更换了全部伸缩缝，并重新铺设了桥面。交通部门提醒司机减速慢行。",
    "海岛博物馆开放灯塔展厅": "海岛博物馆的灯塔展厅本周对公众开放。展品包括一百多件航海仪器和历代守塔人的日记。"
    "馆方每天安排四场讲解，学生团体需要提前预约。",
}
LAMPS = [
    ("Harbour lamp", 48, "1.2 kg"),
    ("Keeper's lantern", 125, "3.4 kg"),
    ("Cabin light", 32, "0.6 kg"),
    ("Storm lamp", 76, "2 kg"),
]


def _framed(title, body, published=None):
    date = f'<meta property="article:published_time" content="{published}">' if published else ""
    return (
        f"<!doctype html><html><head><title>{title}</title>{date}{STYLE}</head><body>"
        '<header><b>Harbour Gazette</b><a href="/">Home</a></header>'
        f"<article><h1>{title}</h1>{body}</article></body></html>"
    )


def _story(title, lead, number):
    return _framed(
        title,
        f"<p>{lead}</p><p>{prose(title)}</p><p>{prose(lead, 4)}</p>",
        f"2025-0{number % 3 + 3}-1{number}",
    )


def _lamp(name, price, weight):
    facts = f"<table><tr><th>Weight</th><td>{weight}</td></tr><tr><th>Made of</th><td>Brass</td></tr></table>"
    return _framed(name, f'<p class="price">£{price}.00</p>{facts}<p>{prose(name, 3)}</p>')


def gazette():
    pages = {f"/news/{n}": _story(title, lead, n) for n, (title, lead) in enumerate(NEWS.items(), 1)}
    pages |= {
        f"/zh/{n}": _framed(title, f"<p>{text}</p>", f"2025-04-0{n}")
        for n, (title, text) in enumerate(CHINESE.items(), 1)
    }
    pages |= {f"/lamps/{n}": _lamp(*lamp) for n, lamp in enumerate(LAMPS, 1)}
    pages["/print/2"] = pages["/news/2"]
    pages["/forbidden"] = Reply("no", 403)
    pages["/"] = page("Harbour Gazette", *pages, "/lost", "/private/1", "/attack?" + ATTACK_QUERY)
    return pages


def next_edition(pages):
    pages["/zh/1"] = pages["/zh/1"].replace("票价为三元", "票价为五元")
    pages["/news/1"] = pages["/news/1"].replace("from April", "from May")


ATTACK_QUERY = "q='><script>alert(1)</script>\"><img/src=x/onerror=alert(1)>".replace('"', "%22")


def attack(outside, edition=1):
    """Every way that a page could run a script, or make its reader's browser ask `outside` for something."""
    script = f"fetch('{outside}/ran');top.attacked=1;alert({edition})"
    tags = f'</title></textarea>"\'><script>{script}</script><img src="{outside}/text" onerror="{script}">'
    html = Template((Path(__file__).parent / "attack.html").read_text("utf-8"))
    return html.substitute(outside=outside, script=script, tags=escape(tags), first=prose(1), second=prose(2))
