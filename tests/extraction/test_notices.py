"""Chinese notices: their headlines, dates and labelled values, and the counters that are no part of them."""

import pytest

from crawler import CrawlerError, extract
from tests.extraction.samples import CHINESE, ENGLISH, article

HEADLINE = "关于港口船闸恢复通航有关事项的通知"
AGENCY = "<title>江城市交通运输局</title>"
TABLE = (
    "<table><tr><td>索 引 号：<td>0113/2024-017<td>成文日期：<td>2024年2月26日"
    f"<tr><td>标　　题：<td colspan=3>{HEADLINE}<tr><th>发文字号<td>江交〔2024〕17号<th>发布日期<td>2024-03-05"
    "<tr><td>发文机关<td>江城市交通运输局<td>浏览次数<td>{}</table>"
)


def notice(top, text=CHINESE, head=AGENCY):
    return article(head, top, text)


def test_an_information_table_gives_the_headline_the_date_and_the_fields():
    document = extract(notice(TABLE.format(7)))
    assert (document.title, document.published) == (HEADLINE, "2024-03-05")
    assert f"| 标 题： | {HEADLINE} |" in document.markdown
    assert document.fields == {
        "索引号": "0113/2024-017",
        "成文日期": "2024年2月26日",
        "发文字号": "江交〔2024〕17号",
        "发布日期": "2024-03-05",
        "发文机关": "江城市交通运输局",
    }


@pytest.mark.parametrize(
    "line",
    [
        '<div style="font-size:22px;font-weight:bold">{}</div>',
        '<p align="center"><font size="5">{}</font></p>',
        "<center><b>{}</b></center>",
    ],
)
def test_the_large_bold_line_is_the_headline_when_the_title_is_the_agency(line):
    assert extract(notice(line.format(HEADLINE))).title == HEADLINE
    assert extract(notice(line.format(HEADLINE), head="<title>船闸复航</title>")).title == "船闸复航"


def test_a_list_with_a_column_of_titles_keeps_its_own_title():
    rows = f'<table><tr><th>标题<th>日期<tr><td><a href="/1"><b>{HEADLINE}</b></a><td>2024-03-05</table>'
    assert extract(notice(rows, "")).title == "江城市交通运输局"


def test_a_section_named_like_a_site_is_the_title():
    assert (
        extract(notice("<h1>渔港新闻</h1>", head="<title>渔港新闻 - Harbour News</title>")).title
        == "渔港新闻"
    )


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (
            "项目已批准，项目编号ZB1-007，预算金额：1,250.5万元。",
            {"项目编号": "ZB1-007", "预算金额": "1,250.5万元"},
        ),
        ("1.预算金额（万元）：380 联系人：王工", {"预算金额": "380万元", "联系人": "王工"}),
        ("项目名称：船闸，二期。", {"项目名称": "船闸，二期"}),
        ("船闸工程（项目编号：JC-9）已开工。", {"项目编号": "JC-9"}),
        (
            "投标截止时间：2024年3月5日09时30分。",
            dict.fromkeys(("投标截止时间", "截止时间"), "2024年3月5日09时30分"),
        ),
        (
            "<table><tr><td>项目编号<td>项目名称<td>数量<tr><td>A-1<td>船闸<td>2</table>",
            {"项目编号": "A-1", "项目名称": "船闸"},
        ),
        ("<table><tr><td>项目名称<td>数量<td>单价<tr><td>甲<td>1<td>2<tr><td>乙<td>3<td>4</table>", {}),
        ("局长说：预算金额还没有定。开放时间：每天九点。", {}),
        ("字号：大 中 小 更新时间：2024-03-05 发布日期：3小时前", {}),
    ],
)
def test_labelled_values_become_fields_and_other_colons_do_not(text, fields):
    assert extract(notice(f"<h1>{HEADLINE}</h1><p>{CHINESE}<p>{text}")).fields == fields


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("<div>发布时间：2024-03-05 来源：市交通局 浏览次数：{}</div>", (7, 12345)),
        ("<p>项目编号：A-1 点击：<b>{}</b>次</p>", (7, 12345)),
        ("<p>{} 来源：能源日报</p>", ("刚刚", "3小时前", "昨天 14:20")),
        ("<p>By Ann Lee · {} · {} views</p>", ("3 hours ago", "yesterday")),
        ("<p>Posted {}<br>" + ENGLISH, ("5 minutes ago", "a day ago")),
        ('<p>Ann Lee <span class="views">{}</span></p>', (7, 12345)),
        ("<p>This article has been viewed {} times</p>", (7, 12345)),
        ("<p>By Ann Lee | Read {} times</p>", (7, 12345)),
        ("<p>👁 {}</p>", (7, 12345)),
        ("<p>已有{}人浏览</p>", (7, 12345)),
        ('<p><i class="fa fa-eye"></i> {}</p>', (7, 12345)),
        ('<p>Ann Lee <i class="icon-eye"></i> <span>{}</span></p>', (7, 12345)),
        (TABLE, (7, 12345)),
    ],
)
def test_counters_and_times_ago_change_nothing(line, values):
    documents = [extract(notice(f"<h1>{HEADLINE}</h1>{line.format(v, len(str(v)))}")) for v in values]
    assert len({(d.text, d.markdown, d.title, str(d.fields)) for d in documents}) == 1


@pytest.mark.parametrize(
    "line",
    [
        "36 views of Mount Fuji",
        "It opened 3 days ago.",
        "This article has been read 3 times by the board, who changed nothing.",
        "The gate that failed 2 years ago",
        "视频的播放量100万创下纪录",
    ],
)
def test_a_phrase_with_a_count_in_it_is_content(line):
    assert line in extract(article(top=f"<h1>Harbour reopens</h1><p>{line}</p>")).text


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("3小时前", "2025-01-03"),
        ("昨天 14:20", "2025-01-02"),
        ("前天 09:05", "2025-01-01"),
        ("3天前", "2024-12-31"),
        ("12-20 10:31", "2024-12-20"),
        ("1月2日", "2025-01-02"),
        ("3 days ago", "2024-12-30"),
        ("vor 2 Tagen", "2024-12-31"),
        ("Dec 18", "2024-12-18"),
        ("2 months ago", None),
        ("Updated 3 days ago", None),
        ("12月18日起停航", None),
        ("2月30日", None),
    ],
)
def test_a_relative_date_is_read_against_the_time_of_fetching_and_not_without(written, day):
    html = article(top=f"<h1>Harbour reopens</h1><div>{written}</div>")
    assert extract(html, fetched_at="2025-01-02T22:00Z").published == day  # six in the morning in Beijing
    assert extract(html).published is None


def test_a_time_of_fetching_that_is_none_is_refused():
    with pytest.raises(CrawlerError, match="fetched_at"):
        extract(article(), fetched_at="Tuesday")


@pytest.mark.parametrize(
    "lines",
    [
        "<ul><li>Received: <time>1 June 2022</time><li>Published: <time>5 March 2024</time></ul>",
        "<p>Received 1 June 2022; Accepted 2 July 2023; Published 5 March 2024</p>",
        "<p>成文日期：2024-02-26 发布日期：2024-03-05</p>",
        "<p>成文日期：2024-03-05</p>",
    ],
)
def test_the_day_of_publishing_beats_earlier_steps(lines):
    assert extract(article(top=f"<h1>Harbour reopens</h1>{lines}")).published == "2024-03-05"


def test_an_eye_in_a_sentence_takes_no_number_with_it():
    line = '<p>Press <i class="fa fa-eye"></i> 3 times to see the password.</p>'
    assert "Press 3 times to see" in extract(article(top=f"<h1>Harbour reopens</h1>{line}")).text
