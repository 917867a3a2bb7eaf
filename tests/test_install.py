"""Siftnet as a user installs it, and the compose file's services as far as they run without Docker."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.servers import RedisServer, program, wait_until
from tests.support.web import tree

ROOT = Path(__file__).resolve().parents[1]


def run(*command, **keywords):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree. Its compiled modules are there too, but git ignores them."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("crawler", "pipelines", "settings", "spiders"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE", "scrapy.cfg", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost")
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        run(*git, *step)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_it_crawls_from_an_empty_folder(repository, tmp_path, serve, source):
    """The wheel is compiled. The install from git finds no compiler."""
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, repository)
        (requirement,) = tmp_path.glob("*.whl")
        assert {
            name.partition("/")[0].partition("-")[0] for name in zipfile.ZipFile(requirement).namelist()
        } == {"crawler", "siftnet"}
    # The dependencies are borrowed from this environment. Its own .pth files, and so the checkout, stay out.
    venv.create(tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    folder = tmp_path / "empty"
    folder.mkdir()
    clean = {
        "cwd": folder,
        "env": {name: os.environ[name] for name in ("PATH", "HOME")} | {"CC": "no-such-compiler"},
    }
    run(
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
        requirement,
        **clean,
    )
    assert run(python, "-c", "import crawler.settings as s; print(s.__file__)", **clean).startswith(
        str(packages)
    )

    walk = run(python, "-c", "import crawler.extraction.body.walk as w; print(w.__file__)", **clean)
    assert ("_built" in walk) == (source == "wheel" and any(repository.glob("**/walk*.so")))

    site, crawler = serve(tree(5)), tmp_path / "venv/bin/crawler"
    if source == "wheel":
        run(crawler, "crawl", site.url(), "--delay", 0, **clean)
    else:
        run(crawler, "init", **clean)
        run(python, "-m", "scrapy", "crawl", "site", "-a", f"seeds={site.url()}", "-a", "delay=0", **clean)
    assert len(run(crawler, "export", **clean).splitlines()) == 5


def test_scrapy_crawl_works_in_the_checkout(tmp_path, serve):
    environment = {"PATH": os.environ["PATH"], "CRAWLER_DATA": str(tmp_path)}
    arguments = ("-a", f"seeds={serve(tree(3)).url()}", "-a", "delay=0", "-o", "-:jsonl")
    assert (
        len(
            run(
                sys.executable, "-m", "scrapy", "crawl", "site", *arguments, cwd=ROOT, env=environment
            ).splitlines()
        )
        == 3
    )


def test_only_the_projects_folders_are_found_under_the_package_in_a_checkout():
    found = [name for name in ("settings", "tests", "crawler", "benchmarks") if find_spec(f"crawler.{name}")]
    assert found == ["settings"]


def test_the_compose_file_is_valid_and_its_commands_run(embedded, mongo_uri, serve, tmp_path):
    environment = os.environ | {"CRAWLER_TOKEN": "a-token-for-this-test"}
    services = json.loads(
        run(program("docker-compose"), "config", "--format", "json", cwd=ROOT, env=environment)
    )["services"]
    for name in ("redis", "mongo"):
        assert "ports" not in services[name]
        assert services[name]["healthcheck"] and services[name]["volumes"]
    assert not {"ports", "container_name"} & services["worker"].keys()

    with RedisServer(tmp_path, *services["redis"]["command"][1:]) as server:
        _, client, *check = services["redis"]["healthcheck"]["test"]
        assert run(program(client), "-p", server.port, *check) == "PONG\n"
        settings = run(program(client), "-p", server.port, "config", "get", "appendonly", "maxmemory-policy")
        assert {"yes", "noeviction"} < set(settings.split())
        embedded.settings |= {"REDIS_URL": server.url, "MONGO_URI": mongo_uri}
        worker = embedded.start(*services["worker"]["command"])
        run(program(client), "-p", server.port, "rpush", "site:start_urls", serve(tree(2)).url())
        wait_until(lambda: "2 pages stored" in worker.stderr)
