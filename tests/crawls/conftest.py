import pytest

from tests.support.project import Project


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    """For a crawl that several tests of a module look at."""
    project = Project(tmp_path_factory.mktemp("shared"))
    yield project
    project.close()
