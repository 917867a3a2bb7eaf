"""From observed requests to the request for any page."""

import json
import random
import time
from datetime import date

import pytest

from crawler.html.page import Page
from crawler.recipes.request_derivation import Paging, UnexplainedError
from crawler.recipes.views import Exchange

HOME = Page("<script>var nonce = 'f00dfeed1234';</script>", "https://example.org/")
API = "https://example.org/api"


def exchange(url=API, body=None, answer=None, **headers):
    headers |= {"content-type": "application/x-www-form-urlencoded"} if body else {}
    sent, said = body and body.encode(), json.dumps(answer or {}).encode()
    return Exchange("POST" if body else "GET", url, headers, sent, said, "application/json")


def requests_of(exchanges, count, size=10):
    recipe = Paging(HOME, exchanges, size, True).recipe()
    values, sent = recipe.first_values(HOME, {}), []
    for index in range(count):
        sent.append(recipe.request.send(values)[0])
        values = recipe.values_after(index, values, exchanges[min(index, len(exchanges) - 1)].scope)
    return [(one.url, one.body and one.body.decode()) for one in sent]


SHAPES = [
    lambda n: (f"{API}?size=10&x={n}", None),
    lambda n: (f"{API}/7/list_{n}.json", None),
    lambda n: (f"{API}?q=%7B%22at%22%3A%22{n}%22%7D", None),
    lambda n: (API, f"kind=%B1%B1&x={n}&nonce=f00dfeed1234"),
    lambda n: (API, f'{{"at":{{"x":{n}}},"tags":["a"],"q":null}}'),
    lambda n: (API, f'{{"x":"{n}"}}'),
]


@pytest.mark.parametrize("shape", SHAPES)
def test_three_requests_give_all_later_ones_wherever_the_number_stands(shape):
    chance = random.Random(1)
    for _ in range(10):
        size = chance.randint(5, 50)
        first, step = chance.choice([(0, 1), (1, 1), (0, size), (1, size)])
        wanted = [shape(first + n * step) for n in range(12)]
        assert requests_of([exchange(*one) for one in wanted[:3]], 12, size) == wanted


def test_an_id_that_counts_evenly_is_still_a_cursor():
    seen = [
        exchange(f"{API}?since={n}", answer={"rows": [{"id": n + 1}, {"id": last}]})
        for n, last in ((0, 10), (10, 20), (20, 37))
    ]
    assert requests_of(seen, 4)[-1] == (f"{API}?since=37", None)


def test_the_day_and_the_time_stay_current_and_secrets_stay_out():
    asked = f"to={date.today()}&t={int(time.time())}"
    seen = [exchange(f"{API}?p={n}&{asked}", authorization="Bearer abcdefgh") for n in (1, 2)]
    request = Paging(HOME, seen, 10, True).recipe().request
    assert (request.url, request.headers) == (API + "?p={p}&to={today}&t={now_seconds}", {})


def test_a_signature_is_not_guessed():
    with pytest.raises(UnexplainedError):
        Paging(HOME, [exchange(f"{API}?p={n}&s={s}") for n, s in ((1, "ab"), (2, "xy"))], 10, True).recipe()
