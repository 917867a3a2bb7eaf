"""The Dockerfile's own steps, carried out in a folder that stands for the image's root."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.support.project import Process
from tests.support.servers import wait_until
from tests.support.web import tree

ROOT = Path(__file__).resolve().parents[1]


def steps(root):
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")
    text = re.sub(r"(?<![\w.])/(?=(?:src|opt|data)\b)", f"{root}/", text)
    return [line.split(maxsplit=1) for line in text.splitlines() if line and not line.startswith("#")]


def copy_context(target):
    """What .dockerignore lets through."""
    lines = (ROOT / ".dockerignore").read_text().split()
    ignored = shutil.ignore_patterns(*(line[3:] for line in lines if line.startswith("**/")))
    target.mkdir()
    for name in (line[1:] for line in lines if line.startswith("!")):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, target / name, ignore=ignored)
        else:
            shutil.copy(ROOT / name, target)


def test_the_image_installs_and_its_worker_serves_a_crawl(tmp_path, serve):
    # The dependencies are borrowed from this environment, and nothing is compiled, to keep the test short.
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}",
        "PYTHONPATH": sysconfig.get_path("purelib"),
        "CC": "no-such-compiler",
        "PIP_NO_DEPS": "1",
        "PIP_IGNORE_INSTALLED": "1",
        "PIP_NO_BUILD_ISOLATION": "0",
    }
    image = {}
    for word, rest in steps(tmp_path):
        image[word] = rest
        if word == "COPY" and rest.startswith(". "):
            copy_context(Path(rest[2:]))
        elif word == "COPY":
            assert Path(rest.split()[1]).exists() and len(set(rest.split()[1:])) == 1
        elif word == "RUN" and not rest.startswith("useradd"):
            subprocess.run(rest, shell=True, check=True, env=environment, cwd=tmp_path)
        elif word == "ENV":
            environment |= dict(pair.split("=") for pair in rest.replace("$PATH", os.defpath).split())
    shutil.rmtree(tmp_path / "src")
    folder, entrypoint = Path(image["WORKDIR"]), json.loads(image["ENTRYPOINT"])
    folder.mkdir()
    worker = Process([*entrypoint, *json.loads(image["CMD"])], folder, environment, tmp_path / "worker.log")
    try:
        order = ["schedule", "add", serve(tree(3)).url(), "--every", "1d", "--delay", "0"]
        subprocess.run([*entrypoint, *order], check=True, env=environment, cwd=folder)
        wait_until(lambda: "3 pages stored" in worker.stderr)
        worker.process.terminate()
        worker.wait()
    finally:
        worker.kill()
    assert (folder / "crawl-data" / "store.sqlite").exists()
