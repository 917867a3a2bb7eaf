"""A real Redis Cluster and a real sharded MongoDB on loopback, both behind TLS and a password."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import redis
import trustme
from pymongo import MongoClient

from tests.support.servers import MongoServer, RedisServer, free_port, program, wait_until

PASSWORD = "Zq7/p@ss:w0rd"
_QUOTED = quote(PASSWORD, safe="")
SPELLINGS = ("Zq7", "w0rd")
"""Found in the password however it is quoted or cut."""


def documented_acl(password):
    """The arguments of the docs' ACL SETUSER."""
    page = (Path(__file__).parents[2] / "docs/cluster.md").read_text("utf-8")
    return [word.replace("PASSWORD", password) for word in re.search("ACL SETUSER (.*)", page)[1].split()]


class Certificates:
    def __init__(self, folder):
        authority = trustme.CA()
        self.authority, self.server = folder / "ca.pem", folder / "server.pem"
        authority.cert_pem.write_to_path(self.authority)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(self.server)


class RedisNode(RedisServer):
    def __init__(self, folder, certificates):
        super().__init__(folder)
        self._certificates = certificates
        self._bus_port = free_port()

    def command(self):
        settings = {
            "bind": "127.0.0.1",
            "port": 0,
            "tls-port": self.port,
            "tls-cert-file": self._certificates.server,
            "tls-key-file": self._certificates.server,
            "tls-ca-cert-file": self._certificates.authority,
            "tls-auth-clients": "no",
            "tls-cluster": "yes",
            "requirepass": PASSWORD,
            "cluster-enabled": "yes",
            "cluster-port": self._bus_port,
            "appendonly": "yes",
            "save": "",
        }
        user = ["--user", *documented_acl(PASSWORD)]
        flags = [str(part) for name, value in settings.items() for part in (f"--{name}", value)]
        return [program("redis-server"), *flags, *user]

    @property
    def url(self):
        return f"rediss://siftnet:{_QUOTED}@127.0.0.1:{self.port}?ssl_ca_certs={self._certificates.authority}"

    def ask(self, *command):
        with redis.from_url(self.url.replace("siftnet:", "default:", 1)) as client:
            return client.execute_command(*command)

    def is_ready(self):
        with suppress(redis.ConnectionError):
            return self.ask("PING")


@contextmanager
def redis_cluster(folder, certificates):
    """Yields its three nodes."""
    with ExitStack() as stack:
        nodes = [stack.enter_context(RedisNode(folder / f"node{n}", certificates)) for n in range(3)]
        secure = ["--tls", "--cacert", certificates.authority, "-a", PASSWORD]
        addresses = [f"127.0.0.1:{node.port}" for node in nodes]
        command = [program("redis-cli"), *secure, "--cluster", "create", *addresses, "--cluster-yes"]
        subprocess.run(command, check=True, capture_output=True)
        wait_until(lambda: all(node.ask("CLUSTER INFO")["cluster_state"] == "ok" for node in nodes))
        yield nodes


class _Member(MongoServer):
    def is_ready(self):
        return True


class Router(_Member):
    def command(self):
        own = ["--bind_ip", "127.0.0.1", "--port", str(self.port), "--nounixsocket"]
        return [program("mongos"), *own, *self.arguments]

    def uri(self, user="siftnet"):
        options = f"authSource=admin&tls=true&tlsCAFile={self.authority}"
        return f"mongodb://{user}:{_QUOTED}@127.0.0.1:{self.port}/siftnet?{options}"


@contextmanager
def sharded_mongo(folder, certificates):
    """Yields the `mongos` in front of two shards."""
    key = folder / "key"
    key.write_text("sharedbyallmembers")
    key.chmod(0o600)
    secure = [
        *("--keyFile", key, "--tlsMode", "requireTLS", "--tlsAllowConnectionsWithoutCertificates"),
        *("--tlsCertificateKeyFile", certificates.server, "--tlsCAFile", certificates.authority),
    ]

    def connect(server):
        return MongoClient(
            server.url,
            directConnection=True,
            tlsCAFile=str(certificates.authority),
            serverSelectionTimeoutMS=120_000,
        )

    def start(name, role):
        member = stack.enter_context(_Member(folder / name, role, "--replSet", name, *secure))
        host = f"127.0.0.1:{member.port}"
        with connect(member) as client:
            client.admin.command("replSetInitiate", {"_id": name, "members": [{"_id": 0, "host": host}]})
        return f"{name}/{host}"

    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        shards = [pool.submit(start, name, "--shardsvr") for name in ("one", "two")]
        config = start("config", "--configsvr")
        router = stack.enter_context(Router(folder / "router", "--configdb", config, *secure))
        router.authority = certificates.authority
        with connect(router) as client:
            client.admin.command("createUser", "root", pwd=PASSWORD, roles=["root"])
        with MongoClient(router.uri("root")) as client:
            roles = [{"role": "readWrite", "db": "siftnet"}, "enableSharding"]
            client.admin.command("createUser", "siftnet", pwd=PASSWORD, roles=roles)
            for shard in shards:
                client.admin.command("addShard", shard.result())
        yield router
