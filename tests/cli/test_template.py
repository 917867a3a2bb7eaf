"""The template commands, on files."""

import json

import pytest

from tests.support.commands import printed_by
from tests.support.web import page

BLOCK = 'name = "lamp"\nfields = { price = ".price" }\n'


@pytest.mark.parametrize(
    "rest", [f"[[templates]]\n{BLOCK}", f'[[sites."a.test".templates]]\n{BLOCK}', 'templates = "lamp.toml"']
)
def test_a_config_file_is_taken_for_its_templates(embedded, rest):
    files = {"crawl.toml": f'seeds = ["http://a.test/"]\ndelay = 1\n{rest}', "lamp.toml": BLOCK}
    for name, text in (files | {"p.html": page("Lamp", body="<p class=price>dear</p>")}).items():
        (embedded.folder / name).write_text(text)
    tried = printed_by(embedded, "template", "test", "crawl.toml", "p.html", "--url", "http://a.test/1")
    assert json.loads(tried)["fields"] == {"price": "dear"}
    printed_by(embedded, "template", "add", "crawl.toml")
    assert printed_by(embedded, "template", "list").startswith("lamp ")
