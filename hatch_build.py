"""Compiles the modules that `crawler/compiled.py` describes. Hatch runs it for a wheel or an editable install.

After editing such a module, run `python hatch_build.py`. After editing this file, delete the `_built` folders first.
"""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent
COMPILED = runpy.run_path(str(ROOT / "crawler" / "compiled.py"))
RUNTIME = "_cython"  # what Cython would otherwise compile into each module of a package
# Fused multiply-adds would round differently from Python.
FLAGS = ["-ffp-contract=off", "-g0"]
# Types come from the .pxd files alone: Cython would read the annotation `str` as refusing lxml's subclass of it.
DIRECTIVES = {"language_level": 3, "annotation_typing": False, "infer_types": True, "auto_pickle": False}


def compile_module(source: Path) -> None:
    from Cython.Build import cythonize
    from setuptools import Distribution, Extension

    package = ".".join(source.parent.parts)
    files = [] if source.name == RUNTIME else [str(source)]
    shared = f"{package}.{RUNTIME}" if source.parent / RUNTIME in modules_in(source.parent) else None
    # Only the twins gain from what makes -O3 three times as slow to compile.
    flags = [] if os.name == "nt" else [*FLAGS, "-O3" if source.suffix == ".pyx" else "-O1"]
    extension = Extension(f"{package}.{source.stem}", files, extra_compile_args=flags)
    with tempfile.TemporaryDirectory() as scratch:
        translated = cythonize(
            [extension],
            build_dir=scratch,
            compiler_directives=DIRECTIVES,
            shared_utility_qualified_name=shared,
        )
        distribution = Distribution({"ext_modules": translated})
        command = distribution.get_command_obj("build_ext")
        command.build_lib = command.build_temp = scratch
        distribution.run_command("build_ext")
        shutil.move(command.get_ext_fullpath(extension.name), staged(library_of(source)))


def modules_in(package: Path) -> list[Path]:
    sources = COMPILED["sources_in"](package)
    return [package / RUNTIME, *sources] if len(sources) > 2 else sources


def library_of(source: Path) -> Path:
    return COMPILED["folder_for"](source.parent) / f"{source.stem}{COMPILED['SUFFIX']}"


def staged(library: Path) -> Path:
    return library.with_suffix(".part")


def compile_all() -> list[Path]:
    """The libraries. None is put in place until all are built, so all come from one version of Cython."""
    sources = [source for path in ROOT.glob("crawler/**/__init__.py") for source in modules_in(path.parent)]
    libraries = [library_of(source) for source in sources]
    for folder in {*ROOT.glob(f"crawler/**/{COMPILED['BUILT']}/*")} - {path.parent for path in libraries}:
        shutil.rmtree(folder, ignore_errors=True)

    def build(source: Path) -> None:
        library_of(source).parent.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, __file__, str(source.relative_to(ROOT))]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise OSError(done.stderr)

    missing = [source for source in sources if not library_of(source).exists()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(build, missing))
    for library in map(library_of, missing):
        staged(library).replace(library)
    return libraries


class CompileHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        try:
            libraries = compile_all()
        except OSError as error:
            self.app.display_warning(f"{error}\nSiftnet is installed uncompiled, and will use more CPU.")
            return
        build_data["artifacts"] += [f"/{path.relative_to(ROOT).as_posix()}" for path in libraries]
        build_data |= {"pure_python": False, "infer_tag": True}


if __name__ == "__main__":
    try:
        if len(sys.argv) > 1:
            compile_module(Path(sys.argv[1]))
        else:
            compile_all()
    except OSError as error:
        sys.exit(str(error))
