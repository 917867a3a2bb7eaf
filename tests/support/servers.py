"""Real Redis and MongoDB servers on loopback: those on PATH, or else conda-forge's."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import FileLock

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "siftnet-tests"
_PACKAGES = {
    "redis-server": "redis-server",
    "redis-cli": "redis-server",
    "mongod": "mongodb",
    "mongos": "mongodb",
    "initdb": "postgresql",
    "postgres": "postgresql",
    "minio": "minio-server",
}


@cache
def program(name):
    if found := shutil.which(name):
        return found
    package = _PACKAGES.get(name, name)
    prefix = CACHE / package
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "lock"):
        if not (prefix / "installed").exists():
            asyncio.run(_install(package, prefix))
            (prefix / "installed").touch()
    return str(prefix / "bin" / name)


async def _install(package, prefix):
    import rattler

    records = await rattler.solve(
        ["conda-forge"], [package], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, show_progress=False)


def free_port():
    """Below the range that the kernel gives to clients, so that a server can come back to it after a kill."""
    while True:
        port = 10_000 + int.from_bytes(os.urandom(2)) % 12_000
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            return port


def wait_until(condition, seconds=60, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{what} did not come about in {seconds} s"
        time.sleep(0.02)
    return result


class Server:
    def __init__(self, folder, *arguments):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.arguments = [str(argument) for argument in arguments]
        self.process = None
        self.launch = {}

    def start(self):
        command = self.command()
        with (self.folder / "server.log").open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, cwd=self.folder, **self.launch)
        wait_until(self._is_listening, what=f"{type(self).__name__}'s start")
        return self

    def _is_listening(self):
        assert self.process.poll() is None, (self.folder / "server.log").read_text()[-2000:]
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0 and self.is_ready()

    def is_ready(self):
        return True

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


class RedisServer(Server):
    """It keeps nothing over a restart, unless it is given `--appendonly yes`."""

    def command(self):
        own = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--databases", "1000"]
        return [program("redis-server"), *own, *self.arguments]

    def is_ready(self):
        with socket.create_connection(("127.0.0.1", self.port)) as probe, suppress(OSError):
            probe.sendall(b"PING\r\n")
            return not probe.recv(100).startswith(b"-LOADING")
        return True

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"


class MongoServer(Server):
    def command(self):
        own = [
            "--bind_ip",
            "127.0.0.1",
            "--port",
            str(self.port),
            "--dbpath",
            str(self.folder),
            "--nounixsocket",
        ]
        quiet = ["--wiredTigerCacheSizeGB", "0.25", "--setParameter", "diagnosticDataCollectionEnabled=false"]
        return [program("mongod"), *own, *quiet, *self.arguments]

    def is_ready(self):
        from pymongo import MongoClient

        with MongoClient(self.url, directConnection=True, serverSelectionTimeoutMS=60_000) as client:
            return client.admin.command("ping")["ok"]

    @property
    def url(self):
        return f"mongodb://127.0.0.1:{self.port}"


class PostgresServer(Server):
    """It refuses to run as root, and the user `nobody` may reach neither root's cache nor pytest's folders."""

    def __init__(self):
        super().__init__(tempfile.mkdtemp())
        self._programs = Path(program("postgres")).resolve().parent
        if os.geteuid() == 0:
            self.launch = {"user": "nobody"}
            shutil.chown(self.folder, "nobody")
            if self._programs.is_relative_to(CACHE):
                subprocess.run(
                    ["cp", "-a", "--", self._programs.parent, self.folder / "programs"], check=True
                )
                self._programs = self.folder / "programs" / "bin"
        self.url = f"postgresql://tester@127.0.0.1:{self.port}/postgres"

    def command(self):
        setup = [self._programs / "initdb", "data", "-U", "tester", "-E", "UTF8", "--no-sync", "--no-locale"]
        subprocess.run(setup, cwd=self.folder, check=True, capture_output=True, **self.launch)
        return [
            self._programs / "postgres",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
            "-F",
        ]

    def is_ready(self):
        return "ready to accept" in (self.folder / "server.log").read_text()

    def kill(self):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()
        shutil.rmtree(self.folder)


class S3Server(Server):
    """MinIO. `variables` lead a client to it."""

    def command(self):
        own = {"MINIO_ROOT_USER": "tester", "MINIO_ROOT_PASSWORD": "secret-of-a-test"}
        self.launch["env"] = os.environ | own | {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
        return [
            program("minio"),
            "server",
            "data",
            "--address",
            f"127.0.0.1:{self.port}",
            "--certs-dir",
            "certs",
        ]

    def is_ready(self):
        return "API:" in (self.folder / "server.log").read_text()

    @property
    def variables(self):
        return {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "tester",
            "AWS_SECRET_ACCESS_KEY": "secret-of-a-test",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
