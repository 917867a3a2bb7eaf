"""Runs a command inside the test's own process, which saves the second that a new one takes to start."""

import os
from contextlib import chdir
from unittest.mock import patch

import pytest
from typer.testing import CliRunner

from crawler.cli import app
from crawler.config.settings import DEFAULTS


def printed_by(project, *arguments):
    """Its standard output. It must succeed; a CrawlerError is raised as it is."""
    environment = {name: value for name, value in os.environ.items() if name not in DEFAULTS}
    environment |= {name: str(value) for name, value in project.settings.items()}
    with patch.dict(os.environ, environment, clear=True), chdir(project.folder):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(autouse=True)
def one_parser(request):
    """For a conftest whose crawls are too small to repay the start of a second parser process."""
    for name in {"embedded", "on_servers"} & set(request.fixturenames):
        request.getfixturevalue(name).settings.setdefault("PARSE_PROCESSES", 1)
