"""A real OpenSearch on loopback, for the tests that opt in by naming its home in OPENSEARCH_HOME.

micromamba create -y -p ./opensearch -c conda-forge opensearch
OPENSEARCH_HOME=./opensearch/libexec/opensearch pytest tests/search
"""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.servers import free_port

HOME = os.environ.get("OPENSEARCH_HOME")
needs_opensearch = pytest.mark.skipif(not HOME, reason="set OPENSEARCH_HOME to test against OpenSearch")

BULK_LIMIT = 1_000_000
_START_SECONDS = 200
_NOBODY = 65534


@contextmanager
def running_opensearch():
    """Yields the server's URL."""
    home = Path(HOME).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        port = free_port()
        _configure(home, folder, port)
        environment = {
            **os.environ,
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_TMPDIR": scratch,
        }
        if (java := home.parents[1] / "lib" / "jvm").is_dir():
            environment["OPENSEARCH_JAVA_HOME"] = str(java)
        user = {}
        if os.geteuid() == 0:  # OpenSearch refuses to run as root
            user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
            for path in (folder, *folder.rglob("*")):
                os.chown(path, _NOBODY, _NOBODY)
        log = folder / "output.log"
        with log.open("wb") as output:
            server = subprocess.Popen(
                [home / "bin" / "opensearch"],
                env=environment,
                cwd=folder,
                stdout=output,
                stderr=output,
                **user,
            )
        try:
            deadline = time.monotonic() + _START_SECONDS
            while b"indices into cluster_state" not in log.read_bytes():
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"OpenSearch did not start:\n{log.read_text()[-3000:]}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
            server.wait()


def _configure(home, folder, port):
    (home / "plugins").mkdir(exist_ok=True)  # conda-forge's package leaves out empty folders
    config = shutil.copytree(home / "config", folder / "config")
    settings = {
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "http.max_content_length": f"{BULK_LIMIT}b",
        "transport.port": free_port(),
        "path.data": folder / "data",
        "path.logs": folder / "logs",
        "cluster.routing.allocation.disk.threshold_enabled": "false",
    }
    (config / "opensearch.yml").write_text("".join(f"{name}: {value}\n" for name, value in settings.items()))
    # The stock options write logs into the installation, which is not ours to write to.
    options = config / "jvm.options"
    kept = [line for line in options.read_text().splitlines() if "logs/" not in line]
    options.write_text("\n".join([*kept, "-XX:TieredStopAtLevel=1", ""]))
