from email import message_from_bytes
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.errors import PageError
from crawler.html.forms import Form, find_forms, find_login
from crawler.html.forms.submission import encode

URL = "https://example.org/a/b?old=1"


def form_of(inside, attributes="", head=""):
    return find_forms(f"<head>{head}</head><form {attributes}>{inside}</form>", URL)[0]


@pytest.mark.parametrize(
    ("inside", "sent"),
    [
        ('<input name=a value="x y&z"><input name=b><input value=nameless>', "a=x+y%26z&b="),
        ("<input type=hidden name=t value=1><input name=off value=1 disabled>", "t=1"),
        ("<fieldset disabled><input name=a></fieldset><input name=b>", "b="),
        ("<input type=checkbox name=a checked><input type=checkbox name=b>", "a=on"),
        ("<input type=radio name=r value=1 checked><input type=radio name=r value=2 checked>", "r=2"),
        ("<select name=s><option disabled>no<option> one  two <option>3</select>", "s=one+two"),
        ("<select name=s><option value=1><option value=2 selected></select>", "s=2"),
        ("<select name=s multiple><option selected>1<option>2<option selected>3</select>", "s=1&s=3"),
        ("<select name=s multiple><option>1</select><input name=a>", "a="),
        ("<textarea name=t>\na\nb</textarea>", "t=a%0D%0Ab"),
        ("<input type=reset name=r><button name=go value=1>Go</button><input type=submit name=no>", "go=1"),
        ("<input type=image name=map>", "map.x=0&map.y=0"),
        ("<input type=hidden name=_charset_>", "_charset_=UTF-8"),
    ],
)
def test_a_form_sends_what_a_browser_sends(inside, sent):
    assert form_of(inside, "action=go?dropped=1").submit().url == f"https://example.org/a/go?{sent}"


def test_values_take_their_fields_places():
    form = form_of("<input name=a value=0><input type=checkbox name=c><input name=b value=0>", "method=Post")
    sent = form.submit({"b": [], "new": "1", "c": ["x", "y"]})
    assert (sent.method, sent.url, sent.body) == ("POST", URL, b"a=0&c=x&c=y&new=1")


def test_a_button_brings_its_own_action_and_method():
    form = form_of("<input name=q><button>1</button><button formaction=/x formmethod=post name=b>2</button>")
    assert form.submit({"q": "1"}, form.buttons[1])[:3] == ("POST", "https://example.org/x", b"q=1&b=")


def test_a_form_is_sent_in_the_encoding_of_its_page_unless_it_names_another():
    html = '<meta charset="gb2312"><form action=/s><input name=q></form><form accept-charset="x big5"></form>'
    first, second = find_forms(html.encode("gbk"), URL)
    assert first.submit({"q": "中文"}).url == "https://example.org/s?q=%D6%D0%CE%C4"
    assert second.submit({"q": "中文简"}).url.endswith("?q=%A4%A4%A4%E5%26%2331616%3B")


def test_an_empty_action_is_the_page_whatever_the_base():
    assert form_of("", head="<base href=/other/>").action == URL
    assert form_of("", "action=x", "<base href=/other/>").action == "https://example.org/other/x"


def test_a_form_that_goes_to_no_web_address_is_not_sent():
    with pytest.raises(PageError, match="not sent to an http"):
        form_of("<input name=q>", "action=mailto:a@example.org").submit()


def test_controls_belong_to_the_form_that_a_browser_gives_them():
    html = """<form id=f><input name=a><input name=b form=g></form><input name=c form=f><form id=g></form>
        <table><tr><td><form><input type=hidden name=h></td><td><input name=d></td></tr></table><input name=e>"""
    assert [[c.name for c in form.controls] for form in find_forms(html, URL)] == [
        ["a", "c"],
        ["b"],
        ["h", "d"],
    ]


def test_a_multipart_body_keeps_its_encoding_through_an_entry():
    html = "<meta charset=gbk><form method=post enctype=multipart/form-data><input name=q></form>"
    request = find_forms(html.encode(), URL)[0].submit({"q": "中文"}).request
    head = f"Content-Type: {request['headers']['Content-Type']}\r\n\r\n".encode()
    [part] = message_from_bytes(head + request["body"].encode(request["codec"])).get_payload()
    assert part.get_payload(decode=True).decode("gbk") == "中文"


_TEXT = st.text("aZ0 +&=%;#?/~*'\"\t\x00\x7fé€中龘\u3000😀")


@given(st.lists(st.tuples(_TEXT, _TEXT)), st.sampled_from(["utf-8", "gb18030"]))
def test_a_server_reads_back_any_values(pairs, encoding):
    body = encode("POST", URL, pairs, encoding).body.decode("ascii")
    assert parse_qsl(body, keep_blank_values=True, encoding=encoding) == pairs


def test_a_stored_form_is_the_same_form():
    form = form_of(
        "<input name=q title=Find><select name=s><option>1</select><button formaction=/x></button>"
    )
    assert Form.from_dict(form.to_dict()) == form


def test_a_login_is_found_in_a_form_that_wraps_the_whole_page():
    form = form_of(
        """<input type=hidden name=token value=7><input name=search><input type=submit name=find value=Search>
        <input name=trap style="display:none"><input name=acct><input type=password name=pw>
        <input name=captcha><input type=submit name=help value=Help><input type=submit name=in value="Log in">""",
        "method=post",
    )
    sent = find_login([form]).submit("me", "p&w")
    assert sent.body == b"token=7&search=&trap=&acct=me&pw=p%26w&captcha=&in=Log+in"


def test_a_login_is_told_from_the_registration_before_it():
    html = """<form action=/join method=post><input name=email><input type=password name=new><button>Sign up</button>
        </form><form action=/in method=post>
        账号<input name=a>密码<input type=password name=b><button>登录</button></form>"""
    login = find_login(find_forms(html, URL))
    assert (login.form.action, login.user_field, login.password_field) == ("https://example.org/in", "a", "b")
