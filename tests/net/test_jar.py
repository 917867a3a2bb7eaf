import pytest

from crawler.net.jar import Jar


@pytest.mark.parametrize(
    ("set_cookie", "url", "sent"),
    [
        ("a=1", "http://www.shop.test/cart/x", b"a=1"),
        ("a=1", "http://www.shop.test/cartoon", b""),
        ("a=1; Path=/", "http://img.shop.test/", b""),
        ("a=1; Path=/; Domain=.SHOP.test", "http://img.shop.test/", b"a=1"),
        ("a=1; Path=/; Domain=test", "http://www.shop.test/", b""),
        ("a=1; Path=/; Domain=other.test", "http://other.test/", b""),
        ("a=1; Path=/; Secure", "http://www.shop.test/", b""),
        ("a=1; Path=/; Max-Age=soon; Expires=never", "http://www.shop.test/", b"a=1"),
        ("a=1; Path=/; Max-Age=0", "http://www.shop.test/", b""),
        ("a=1; Path=/; Expires=Mon, 01 Jan 1900 00:00:00 GMT", "http://www.shop.test/", b""),
        ('a="\xd6\xd0 x\xa0"; Path=/', "http://www.shop.test/", b'a="\xd6\xd0 x\xa0"'),
        ("a=\x01; Path=/", "http://www.shop.test/", b""),
    ],
)
def test_a_cookie_goes_where_a_browser_would_send_it(set_cookie, url, sent):
    jar = Jar()
    jar.remember("http://www.shop.test/cart/view", [set_cookie])
    assert jar.header(url) == sent


def test_a_site_that_sets_a_new_cookie_on_every_page_keeps_its_session_and_the_latest():
    jar, url = Jar(), "http://a.test/"
    jar.remember(url, ["PHPSESSID=1"])
    for number in range(500):
        jar.remember(url, ["session=abc; HttpOnly" if number == 50 else f"seen{number}=1"])
    sent = jar.header(url).decode().split("; ")
    assert (len(sent), {"PHPSESSID=1", "session=abc", "seen499=1"} <= set(sent)) == (180, True)
