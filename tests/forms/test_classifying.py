import pytest

from benchmarks import forms as benchmark
from crawler.forms.search_form import refusal
from crawler.html.forms import find_forms
from crawler.html.forms.classifier import classify
from tests.support.gold import needs_gold

URL = "https://example.org/page"
SEARCH = '<input type="search" name="q" placeholder="Search">'


def test_each_form_gets_its_type_in_document_order():
    html = """
        <form action=/so>关键词<input name=wd><input type=submit value=搜索></form>
        <form method=post action=/u>用户名<input name=u>密码<input type=password name=p><button>登录</button></form>
        <form method=post action=/new>E-Mail <input name=mail> Passwort <input type=password name=a>
            Passwort wiederholen <input type=password name=b><button>Registrieren</button></form>
        <form method=post action=/x>Имя <input name=n> Комментарий <textarea name=t></textarea>
            <button>Отправить</button></form>
        <form method=post action=/list><input type=email name=email><button>Subscribe</button></form>
        <form>Sort by <select name=sort><option>price<option>name</select></form>"""
    types = [form.type for form in find_forms(html, URL)]
    assert types == ["search", "login", "registration", "comment", "other", "other"]
    assert find_forms("") == []


@pytest.mark.parametrize(
    "form",
    [
        f"<form action=/search>{SEARCH}<button>Delete all</button>",
        f"<form action=/search>{SEARCH}<button>Save this search</button>",
        f"<form action=/search>{SEARCH}<input type=submit value=删除>",
        f"<form action=/search>{SEARCH}<button formaction=/items/delete>Go</button>",
        f"<form action=/items/remove.php>{SEARCH}",
        f"<form action=/search method=post>{SEARCH}<input type=hidden name=_method value=DELETE>",
        f"<form action=/search>{SEARCH}<input type=hidden name=action value=add_to_cart>",
        f"<form action=/search>{SEARCH}<input name=mail placeholder='Your e-mail'>",
        f"<form action=/search>{SEARCH}<textarea name=note></textarea>",
        f"<form action=/search>{SEARCH}<input type=file name=f>",
        f"<form action=/guestbook method=post>{SEARCH}",
        f"<form action=/alerts method=post>{SEARCH}<button>Subscribe to this search</button>",
        f"<form action=/search>{SEARCH}<button>Purge matching</button>",
        f"<form action=/search>{SEARCH}<select name=action><option>search<option>delete</select>",
        f"<form action=/search>{SEARCH}<input type=radio name=op value=delete>",
        f"<form action=/search>{SEARCH}<input type=hidden name=delete value=1>",
        f"<form action=/search>{SEARCH}<input type=checkbox name=save checked>",
        f"<form action=/items/delete/5>{SEARCH}",
        "<form action=/comment><input name=text><input type=submit>",
    ],
)
def test_a_form_that_could_change_something_is_refused_whatever_its_type_and_whoever_names_it(form):
    [found] = find_forms(form, URL)
    found.type, found.confidence = "search", 1.0
    assert "could change something" in refusal(found, named=True)


@pytest.mark.parametrize(
    "form",
    [
        f"<form action=/admin/blog/comment/>{SEARCH}",
        f"<form action=/archive/>{SEARCH}<button>Search archive</button>",
        f"<form action=/search>{SEARCH}<select name=mode><option>posts<option>comments</select>",
    ],
)
def test_a_search_among_comments_or_in_an_archive_changes_nothing(form):
    assert refusal(find_forms(form, URL)[0]) is None


def test_a_post_form_needs_confidence_or_a_name():
    [form] = find_forms(f"<form method=post action=/search>{SEARCH}<button>Search</button>", URL)
    assert refusal(form) is None
    form.confidence = 0.7
    assert "not surely" in refusal(form) and refusal(form, named=True) is None


@needs_gold
def test_the_gold_logins_are_filled_rightly():
    assert benchmark.logins_right() == [True] * 6


@needs_gold
def test_the_shipped_model_still_fits_the_features():
    """It was fitted to these forms, so this guards against drift and is no measure of quality."""
    scores = benchmark.scores([(e, *classify(e.form, e.features)) for e in benchmark.examples()])
    assert scores["search"] >= 0.96 and scores["login"] >= 0.97 and scores["submitted, of those"] == 0
