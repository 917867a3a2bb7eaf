import secrets
from contextlib import ExitStack, closing

import pytest

from tests.support.project import Project
from tests.support.servers import RedisServer


@pytest.fixture(scope="module", params=["embedded", "on_servers"])
def lasting_project(request, tmp_path_factory):
    """For a series of runs that all tests of a module look at."""
    with ExitStack() as stack:
        settings = {"PARSE_PROCESSES": 1}
        if request.param == "on_servers":
            redis = stack.enter_context(RedisServer(tmp_path_factory.mktemp("redis")))
            mongo = request.getfixturevalue("mongo_server")
            settings |= {"REDIS_URL": redis.url, "MONGO_URI": f"{mongo.url}/runs{secrets.token_hex(4)}"}
        yield stack.enter_context(closing(Project(tmp_path_factory.mktemp("lasting"), **settings)))
