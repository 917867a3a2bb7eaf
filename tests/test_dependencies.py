"""The declared dependencies are the ones in use, and are enough. `.ci/lowest` runs this on their lowest versions."""

import ast
import re
import sys
import tomllib
from contextlib import closing
from importlib.metadata import packages_distributions
from pathlib import Path

from tests.net.proxies import Proxy
from tests.support.web import page, tree
from tests.web.serving import Server

ROOT = Path(__file__).resolve().parents[1]
OURS = ("crawler", "pipelines", "settings", "spiders")
# The standard library's zoneinfo loads the first, and from Python 3.14 the standard library replaces the second.
# SQLAlchemy and fsspec load the rest.
NOT_IMPORTED = {"tzdata", "backports-zstd", "psycopg", "pymysql", "s3fs"}


def normal(requirement):
    return re.sub(r"[_.]", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imported_modules():
    for path in (path for folder in OURS for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]
            elif isinstance(node, ast.Call) and "import_module" in (
                getattr(node.func, name, "") for name in ("id", "attr")
            ):
                yield from (
                    name.value.partition(".")[0] for name in node.args[:1] if isinstance(name, ast.Constant)
                )


def test_every_import_is_declared_and_every_dependency_is_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [
        listed
        for name, listed in project["optional-dependencies"].items()
        if name not in ("all", "dev", "train")
    ]
    declared = {
        normal(requirement) for listed in (project["dependencies"], *extras) for requirement in listed
    }
    owners = packages_distributions()
    modules = set(imported_modules()) - {*OURS, *sys.stdlib_module_names, "backports", "compression"}
    used = {module: {normal(owner) for owner in owners.get(module, [module])} for module in modules}
    assert [module for module, names in used.items() if not names & declared] == []
    assert declared - set().union(*used.values()) - NOT_IMPORTED == set()


def test_a_crawl_is_stored_searched_exported_and_shown(embedded, serve):
    notice = page("港口维修通知", body="<p>港务局决定在秋季之前修复北码头，渔船暂时停靠在南侧。</p>" * 3)
    site = serve(tree(3) | {"/notice": notice})
    with Proxy() as proxy:
        embedded.run(
            "crawl", site.url(), site.url("/notice"), "--delay", 0, "--proxy", f"socks5://{proxy.address}"
        )
    assert embedded.pages()["/notice"]["lang"].startswith("zh") and len(embedded.records()) == 4
    assert site.url("/notice") in embedded.run("search", "码头").stdout
    for name in ("pages.parquet", "pages.warc.gz", "pages.xlsx", "pages.sqlite"):
        embedded.run("export", "-o", name)
        assert (embedded.folder / name).stat().st_size
    with closing(Server(embedded)) as server:
        stored = embedded.pages()["/notice"]["id"]
        assert "北码头" in server.get(f"/crawls/default/pages/{stored}").text
