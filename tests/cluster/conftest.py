import pytest
from pymongo import MongoClient

from crawler.store.schema import TABLES
from tests.support.cluster import Certificates, redis_cluster, sharded_mongo


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))


# One module holds all that needs these, so that seven servers do not idle through the other tests.
@pytest.fixture(scope="module")
def nodes(tmp_path_factory, certificates):
    with redis_cluster(tmp_path_factory.mktemp("redis-cluster"), certificates) as nodes:
        yield nodes


@pytest.fixture(scope="module")
def router(tmp_path_factory, certificates):
    with sharded_mongo(tmp_path_factory.mktemp("mongo-cluster"), certificates) as router:
        yield router


@pytest.fixture
def cluster_settings(nodes):
    for node in nodes:
        node.ask("FLUSHALL")
    return {"REDIS_URL": nodes[0].url, "REDIS_CLUSTER": "true"}


@pytest.fixture
def sharded_uri(router):
    """An emptied database rather than a new one, since sharding its collections takes seconds."""
    yield router.uri()
    with MongoClient(router.uri()) as client:
        for table in TABLES:
            client.siftnet[table.name].delete_many({"_id": {"$ne": "indexes"}})
