"""What is public stays public, and is in the docs.

surface.txt lists what has been released. A line may be added to it, or gain an optional argument. None may go.
"""

import dataclasses
import inspect
import pickle
import re
from contextlib import closing
from pathlib import Path

import pytest
import typer
from fastapi import FastAPI

import crawler
from crawler.api.fetching import Fetched
from crawler.api.pages import Form
from crawler.cli import app
from crawler.config.options import COMMAND_OPTIONS, Options
from crawler.config.settings import Config
from crawler.lists import Record
from crawler.model.records import RECORD_FIELDS
from crawler.runs.backends import Backends
from crawler.search import Hit
from crawler.web import api, metrics

DOCS = Path(__file__).parents[1] / "docs"
OPTIONS = {*Options.model_fields, *COMMAND_OPTIONS} - {"sites", "generators"}
OPTION_FLAGS = {f"--{name.replace('_', '-')}" for name in OPTIONS}
OPTION_FLAGS |= {
    f"--no-{name.replace('_', '-')}" for name, one in Options.model_fields.items() if one.default is True
}


def member(owner, name):
    """Its name; for a function, with the signature as the docs write it."""
    found = getattr(owner, name, None)
    if not inspect.isroutine(found):
        return name
    parameters = inspect.signature(found).parameters.values()
    bare = [one.replace(annotation=one.empty) for one in parameters if one.name != "self"]
    return name + str(inspect.Signature(bare)).replace("'", '"')


def members_of(kind):
    """Its own, with the attributes that its instances get."""
    names = {*dir(kind), *re.findall(r"self\.(\w+)(?:: .*)? = ", inspect.getsource(kind))}
    names |= {field.name for field in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    return {member(kind, name) for name in names - set(dir(kind.__base__)) if not name.startswith("_")}


def python_names():
    exported = [found for name in crawler.__all__ if inspect.isclass(found := getattr(crawler, name))]
    classes = {kind.__name__: members_of(kind) for kind in (*exported, Fetched, Record, Form, Hit)}
    return {"crawler": {member(crawler, name) for name in dir(crawler)}} | classes


def commands(command=None, path="crawler"):
    command = command or typer.main.get_command(app)
    options = [one for one in command.params if one.param_type_name == "option"]
    flags = {flag for one in options for flag in (*one.opts, *one.secondary_opts)}
    inner = getattr(command, "commands", {})
    found = {path: flags} if flags or not inner else {}
    for name, one in inner.items():
        found |= commands(one, f"{path} {name}")
    return found


def routes():
    server = FastAPI()
    server.include_router(api.router)
    server.include_router(metrics.router)
    document, found = server.openapi(), {}
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            names = {one["name"] for one in route.get("parameters", ()) if one["in"] == "query"}
            if body := route.get("requestBody"):
                model = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
                names |= document["components"]["schemas"][model]["properties"].keys()
            found[f"{method.upper()} {path}"] = names
    return found


def gauges(folder):
    config = Config({"CRAWLER_DATA": folder, "REDIS_URL": None, "MONGO_URI": None})
    with closing(Backends(config)) as backends:
        return {family.name for family in metrics._Cluster(backends).collect()}


def rows_of(text):
    """Each table row, as the code spans of each cell."""
    lines = (line for line in text.splitlines() if line.startswith("| `"))
    return [[re.findall(r"`([^`]+)`", cell) for cell in line.split("|")[1:]] for line in lines]


def page(name):
    return (DOCS / name).read_text("utf-8")


def test_the_surface_is_the_one_that_was_released(tmp_path):
    owners = python_names() | commands() | routes() | {"record": RECORD_FIELDS, "gauge": gauges(tmp_path)}
    owners["import crawler"] = python_names()["crawler"]
    lines = {f"{owner}: {name}".rstrip() for owner, names in owners.items() for name in names or [""]}
    released = set(Path(__file__).with_name("surface.txt").read_text("utf-8").splitlines())
    assert not released - lines, "these were released, so they have to stay"
    assert not lines - released, "these are new: document them, and add them to surface.txt"


def test_the_docs_list_exactly_the_python_names_with_their_signatures():
    _, *sections = re.split(r"^## `(\w+)`$", page("api.md"), flags=re.MULTILINE)
    assert python_names() == {
        owner: {name for row in rows_of(text) for name in row[0]}
        for owner, text in zip(sections[::2], sections[1::2], strict=True)
    }


def test_the_docs_list_exactly_the_commands_with_their_flags():
    actual, listed = commands(), {}
    for synopsis in (span for row in rows_of(page("commands.md")) for span in row[0]):
        name = re.match(r"crawler(?: [a-z]+)*", synopsis)[0]
        listed[name] = set(re.findall(r"(?<=[ \[/])-[\w-]+", synopsis))
        listed[name] |= OPTION_FLAGS if "[OPTIONS]" in synopsis else set()
        if name not in (
            "crawler",
            "crawler discover",
            "crawler extract",
            "crawler serve",
            "crawler init",
            "crawler map",
            "crawler mcp",
        ):
            listed[name].add("--crawl")
    listed["crawler schedule add"].remove("--restart")
    listed["crawler retry"] -= {"--restart", "--seeds", "--sources"}
    assert actual == listed
    assert {name for row in rows_of(page("options.md")) for name in row[0]} >= OPTIONS


def test_the_docs_list_exactly_the_routes_with_their_parameters_and_the_gauges(tmp_path):
    rows = rows_of(page("http-api.md"))
    assert routes() == {
        route.replace("…", "/api/crawls/{crawl}"): set(row[1])
        for row in rows
        for route in row[0]
        if route.startswith(("GET ", "POST ", "DELETE "))
    }
    assert gauges(tmp_path) == {name for row in rows for name in row[0] if name.startswith("siftnet_")}


def test_the_docs_list_the_records_fields():
    assert {name for row in rows_of(page("record.md")) for name in row[0]} >= set(RECORD_FIELDS)


def test_the_public_faces_give_what_the_docs_say():
    html = '<form action="/search"><input name="q" type="search"><input type="hidden" name="in" value="news">'
    (form,) = crawler.find_forms(f'{html}<input type="checkbox" name="old"></form>', "HTTPS://Example.org")
    assert (form.type, form.method, form.action) == ("search", "GET", "https://example.org/search")
    assert form.fields == {"q": [""], "in": ["news"], "old": []}

    template = crawler.Template.learn([("<p>Price: <b>$5</b></p>", {"price": ["$5"]})])
    assert (template.apply(b"<p>Price: <b>$7</b></p>"), template.warnings) == ({"price": ["$7"]}, [])
    assert crawler.Template.from_toml(template.to_toml()) == template == pickle.loads(pickle.dumps(template))


@pytest.mark.parametrize(
    "call",
    [
        "find_records(None)",
        "find_next_page(None)",
        "find_forms(None)",
        "find_records('<p>', 5)",
        "find_forms(' ' * 11 * 2**20)",
        "extract(None)",
        "fetch(None)",
        "Template()",
        "Template.learn(None)",
        "Template.learn([None])",
        "Template.from_toml(None)",
        "Template.from_toml('title = \"h1\"').apply(None)",
        "Crawl('default')",
        "Crawl.open(None)",
        "Analyser().words(None)",
        "Analyser().words('a', 'finest')",
    ],
)
def test_a_wrong_argument_is_a_crawler_error(call):
    with pytest.raises(crawler.CrawlerError):
        eval(f"crawler.{call}")
