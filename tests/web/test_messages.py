"""The console's wording of the library's messages."""

import ast
import re
from pathlib import Path

import pytest

import crawler
from crawler.web.console.messages import messages, worded

SOURCE = Path(crawler.__file__).parent
COMMAND_LINE = re.compile(r"--[a-z]{3}|`crawler |-a \w+=|Bearer")


def text_of(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value if isinstance(part, ast.Constant) else "7" for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def test_each_known_message_is_still_one_that_the_library_has():
    source = " ".join(path.read_text("utf-8") for path in SOURCE.rglob("*.py"))
    said = re.sub(r'"\s*\n\s*f?"', "", source) + "no valid source: none was given; it has no rows"
    toml = (SOURCE / "web/console/messages.toml").read_text("utf-8").partition("# The words of the system")[0]
    # Some are put together from several strings, so they are looked for four words at a time.
    stale = [
        message.text
        for message in messages()
        for piece in message.text.split("{}")
        if message.text in toml
        and len(words := piece.split()) >= 4
        and not any(" ".join(words[at : at + 4]) in said for at in range(len(words) - 3))
    ]
    assert not stale


def test_every_wording_can_be_filled_in():
    for message in messages():
        text = message.text.replace("{}", "7")
        assert re.search("[一-鿿：]", worded("zh", text)), text
        assert not COMMAND_LINE.search(worded("en", text) + worded("zh", text))


def test_no_error_that_a_form_can_meet_names_the_command_line():
    raised = [
        text_of(node.exc.args[0])
        for folder in ("runs", "reports", "policy", "search", "watch", "keeper", "forms")
        for path in (SOURCE / folder).rglob("*.py")
        if path.stem
        not in ("arguments", "catalog")  # a spider's arguments and a form's id are never typed here
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call) and node.exc.args
    ]
    assert len(raised) > 50 and not [text for text in raised if COMMAND_LINE.search(worded("en", text))]


@pytest.mark.parametrize(
    ("text", "english", "chinese"),
    [
        (
            "Deferred 2 URLs of a.example to the next run: cannot connect: Connection refused.",
            "Deferred 2 URLs of a.example to the next run: cannot connect: Connection refused.",
            "a.example 的 2 个网址推迟到下一轮：无法连接：连接被拒绝。",
        ),
        ("there is no crawl 'queued'", "There is no crawl 'queued'", "没有名为“queued”的任务"),
        (
            "'{0} iphone' is not an http(s) URL",
            "'{0} iphone' is not an http(s) URL",
            "“{0} iphone”不是有效的网址",
        ),
        (
            "bad max_pages: it takes a number",
            "Bad “Most pages”: it takes a number",
            "最多页数有误：应填写数字",
        ),
        ("iphone is an unknown page", "iphone is an unknown page", "iphone is an unknown page"),
    ],
)
def test_reasons_inside_reasons_are_worded_and_typed_text_is_not(text, english, chinese):
    assert (worded("en", text), worded("zh", text)) == (english, chinese)
