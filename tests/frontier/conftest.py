import pytest

from crawler.config.settings import Config
from crawler.frontier.redis.frontier import RedisFrontier
from crawler.frontier.sqlite.frontier import SqliteFrontier


@pytest.fixture(params=["sqlite", "redis"])
def frontier(request, tmp_path):
    if request.param == "sqlite":
        opened = SqliteFrontier(tmp_path)
    else:
        opened = RedisFrontier(Config({"REDIS_URL": request.getfixturevalue("redis_url")}))
    yield opened
    opened.close()
