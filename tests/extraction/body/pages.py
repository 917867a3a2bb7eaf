"""Pages written for these tests, in the shapes that real sites give them."""

from crawler.extraction.body import find_body, render_body
from crawler.html.page import Page

URL = "https://example.org/news/harbour.html"
HEADLINE = "Harbour lock reopens after three weeks"
PARAGRAPHS = [
    "The harbour lock reopened on Monday, three weeks after a barge struck its lower gate in thick fog.",
    "Engineers replaced both hinges, and divers cleared forty tonnes of silt from the chamber floor. "
    "The work finished two days early, the port authority said.",
    "About 120 vessels had been waiting upstream, most of them carrying grain, gravel or heating oil.",
    "“We lost a month of trade, and nobody will pay us for it,” said one skipper, who had been moored "
    "at the town quay since the accident.",
    "An inquiry into the collision is expected to report in the spring, when the upper gate is repaired.",
]
CHINESE_HEADLINE = "港口船闸停航三周后恢复通航"
CHINESE_PARAGRAPHS = [
    "本报讯 经过三个星期的抢修，港口船闸于本周一恢复通航。此前，一艘驳船在浓雾中撞上了下游闸门。",
    "工程人员更换了两处铰链，潜水员从闸室底部清理出淤泥四十吨。港务部门表示，工程比原计划提前两天完成。",
    "停航期间，约有一百二十艘船舶在上游等候，其中多数运载粮食、砂石和燃油。事故调查结果预计明年春季公布。",
]
COMMENTS = [
    "I have used this lock for twenty years, and the signals have never worked properly in bad weather.",
    "Three weeks is far too long. In my day, we would have had that gate back on its hinges by the weekend.",
    "Does anybody know whether the towpath is open again? It was still fenced off on Sunday.",
    "Yes, it opened this morning, although the stretch below the weir is very muddy, so bring your boots.",
]
TEASERS = [
    f"{subject} {event}"
    for subject in ("Town council", "Ferry company", "Rowing club", "Grammar school")
    for event in (
        "approves next year's budget",
        "opens a new building",
        "looks for volunteers",
        "wins a prize",
    )
]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def link_list(texts):
    items = (f'<li><a href="/news/{number}.html">{text}</a></li>' for number, text in enumerate(texts))
    return f"<ul>{''.join(items)}</ul>"


def site(main, visitors=1041):
    return f"""<!doctype html><html><head><title>{HEADLINE} | River Post</title></head><body>
    <div class="masthead"><a href="/">River Post</a>{link_list(["News", "Sport", "Weather", "Contact"])}</div>
    <div class="page"><div class="column">{main}</div>
    <div class="sidebar"><h3>Most read</h3>{link_list(TEASERS[:5])}</div></div>
    <div class="footer">© River Post. All rights reserved. You are visitor {visitors}.</div></body></html>"""


def article(content=None, after="", visitors=1041):
    content = paragraphs(PARAGRAPHS) if content is None else content
    return site(f'<article><h1>{HEADLINE}</h1><div class="story">{content}</div></article>{after}', visitors)


def comment_section():
    comments = "".join(
        f'<li class="comment"><b>Reader {number}</b><div class="comment-body"><p>{text}</p></div></li>'
        for number, text in enumerate(COMMENTS)
    )
    return f'<div id="comments"><h3>4 comments</h3><ol>{comments}</ol></div>'


def thread():
    posts = "".join(
        f"""<div class="post"><div class="userinfo"><a href="/member/{number}">skipper{number}</a>
        <div>Joined: May 2019</div><div>Posts: {number + 31}</div></div>
        <div class="postbody"><div class="date">12 March 2024, 09:1{number}</div>
        <div class="message">{text}</div><a class="button" href="/reply/{number}">Reply</a></div></div>"""
        for number, text in enumerate([PARAGRAPHS[0], *COMMENTS])
    )
    return site(f'<h1>{HEADLINE}</h1><div class="thread">{posts}</div>')


def chinese_article():
    related = link_list(["市议会通过明年预算方案", "轮渡公司启用新码头", "赛艇俱乐部招募志愿者"])
    return f"""<html><head><title>{CHINESE_HEADLINE}_本地新闻_江城网</title></head><body>
    <div class="top">{link_list(["首页", "新闻", "财经", "体育", "论坛"])}</div>
    <table><tr><td><h1>{CHINESE_HEADLINE}</h1><div>2024年3月5日 08:30 来源：江城网</div>
    <div id="zoom">{"<br><br>".join(CHINESE_PARAGRAPHS)}</div><div>责任编辑：王小明</div>
    <div><b>相关阅读</b>{related}</div>
    </td></tr></table><div>江城网版权所有，未经书面授权，不得转载或建立镜像。</div></body></html>"""


def found(html, headline=HEADLINE, extractor="auto"):
    return find_body(Page(html, URL), headline, extractor)


def rendered(html, headline=None, url=URL):
    page = Page(f"<html><body>{html}", url)
    return render_body(page, page.tree.findall("body"), headline, "template")
