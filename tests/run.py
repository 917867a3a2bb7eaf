"""Installs what the tests need into .venv, and runs them. It needs nothing but Python 3.11 or later.

python3 tests/run.py [PYTEST ARGUMENTS]
python3 tests/run.py --install-only
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / ("python.exe" if os.name == "nt" else "python")


def install():
    stamp, wanted = VENV / "siftnet-tests", hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    pip, project = [PYTHON, "-m", "pip", "install", "--quiet"], ["--editable", f"{ROOT}[dev]"]
    uv = [PYTHON, "-m", "uv", "pip", "install", "--quiet", "--python", PYTHON]
    # uv is minutes faster, but does not read pip's configuration, which may name the only index within reach.
    if subprocess.run([*pip, "uv"]).returncode or subprocess.run([*uv, *project]).returncode:
        subprocess.run([*pip, *project], check=True)
    stamp.write_text(wanted)


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Siftnet needs Python 3.11 or later.")
    install()
    if subprocess.run([PYTHON, "hatch_build.py"], cwd=ROOT).returncode:
        print("Some modules could not be compiled, so the tests run them as plain Python.")
    if arguments == ["--install-only"]:
        return 0
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}"}
    # The tests start hundreds of processes, which would each compile the package again.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    # Many tests only wait for a lease or a delay to pass, so one more worker than cores is faster.
    workers = str(min((os.cpu_count() or 1) + 1, 8))
    command = [PYTHON, "-m", "pytest", *(arguments or ["-q", "-n", workers, "--dist", "loadfile"])]
    return subprocess.run(command, cwd=ROOT, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
