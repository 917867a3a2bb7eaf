"""Real servers and a user's project, for every test that wants them."""

import itertools

import pytest
from hypothesis import HealthCheck, settings

from tests.support.project import Project
from tests.support.servers import MongoServer, RedisServer
from tests.support.web import Site

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
# `--hypothesis-profile wide` looks for new counterexamples.
settings.register_profile("wide", settings.get_profile("seeded"), derandomize=False, max_examples=1500)
settings.load_profile("seeded")

_databases = itertools.count(1)


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="session")
def mongo_server(tmp_path_factory):
    with MongoServer(tmp_path_factory.mktemp("mongo")) as server:
        yield server


@pytest.fixture
def redis_url(redis_server):
    """An empty database."""
    return f"{redis_server.url}/{next(_databases)}"


@pytest.fixture
def mongo_uri(mongo_server):
    """An empty database."""
    from pymongo import MongoClient

    name = f"test{next(_databases)}"
    yield f"{mongo_server.url}/{name}"
    with MongoClient(mongo_server.url) as client:
        client.drop_database(name)


@pytest.fixture
def embedded(tmp_path):
    project = Project(tmp_path / "embedded")
    yield project
    project.close()


@pytest.fixture
def on_servers(tmp_path, redis_url, mongo_uri):
    project = Project(tmp_path / "servers", REDIS_URL=redis_url, MONGO_URI=mongo_uri)
    yield project
    project.close()


@pytest.fixture(params=["embedded", "on_servers"])
def project(request):
    """Runs the test in both modes."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def serve():
    """Starts Sites, and stops them afterwards."""
    sites = []

    def start(pages=None, **keywords):
        sites.append(Site(pages, **keywords))
        return sites[-1]

    yield start
    for site in sites:
        site.close()
