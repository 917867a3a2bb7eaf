"""Compiles the modules that `crawler/compiled.py` describes. Hatch runs it for a wheel or an editable install.

After editing such a module, run `python hatch_build.py`. After editing this file, delete the `_built` folders first.
"""

import gc
import os
import runpy
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent
COMPILED = runpy.run_path(str(ROOT / "crawler" / "compiled.py"))
sources_in = COMPILED["sources_in"]
# Fused multiply-adds would round differently from Python.
FLAGS = ["-ffp-contract=off", "-g0", "-w"]
# A typed Python module is mostly calls into the interpreter, which a higher level takes twice as long over for nothing.
# The parameter lets GCC inline the counting of references all the same.
LEVELS = {".pyx": ["-O1"], ".py": ["-Og", "--param=early-inlining-insns=14"]}
DIRECTIVES = {
    "language_level": 3,
    # Types come from the .pxd files alone: Cython would read the annotation `str` as refusing lxml's subclass of it.
    "annotation_typing": False,
    "infer_types": True,
    # These two would add much C to each module, for pickling and for introspection.
    "auto_pickle": False,
    "binding": False,
}


def translate(sources: list[Path], scratch: str) -> list:
    """The modules as C extensions."""
    import lxml
    from Cython.Build import cythonize
    from setuptools import Extension

    extensions = [
        Extension(
            name_of(source),
            [str(source)],
            include_dirs=lxml.get_include(),
            extra_compile_args=[] if os.name == "nt" else FLAGS + LEVELS[source.suffix],
        )
        for source in sources
    ]
    gc.disable()  # or much of Cython's time goes to searching its trees for garbage
    try:
        return cythonize(extensions, build_dir=scratch, quiet=True, compiler_directives=DIRECTIVES)
    finally:
        gc.enable()


def build(sources: list[Path]) -> None:
    """No library is put in place until all are built, so all come from one version of Cython."""
    from setuptools import Distribution

    with tempfile.TemporaryDirectory() as scratch:
        distribution = Distribution({"ext_modules": translate(sources, scratch)})
        command = distribution.get_command_obj("build_ext")
        command.build_lib = command.build_temp = scratch
        command.parallel = os.cpu_count()
        distribution.run_command("build_ext")
        for source in sources:
            library = library_of(source)
            library.parent.mkdir(parents=True, exist_ok=True)
            built = command.get_ext_fullpath(name_of(source))
            Path(shutil.move(built, library.with_suffix(".part"))).replace(library)


def name_of(source: Path) -> str:
    return ".".join(source.with_suffix("").parts)


def library_of(source: Path) -> Path:
    return COMPILED["folder_for"](source.parent) / f"{source.stem}{COMPILED['SUFFIX']}"


def compile_all() -> list[Path]:
    """Builds the packages that have changed, and returns all the libraries."""
    with chdir(ROOT):
        packages = [path.parent for path in Path().glob("crawler/**/__init__.py")]
        libraries = {package: [*map(library_of, sources_in(package))] for package in packages}
        wanted = [library for own in libraries.values() for library in own]
        for folder in {*Path().glob(f"crawler/**/{COMPILED['BUILT']}/*")} - {path.parent for path in wanted}:
            shutil.rmtree(folder, ignore_errors=True)
        if outdated := [package for package, own in libraries.items() if not all(map(Path.exists, own))]:
            build([source for package in outdated for source in sources_in(package)])
    return wanted


class CompileHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        try:
            libraries = compile_all()
        except Exception as error:  # A missing compiler and missing headers raise different kinds.
            self.app.display_warning(f"{error}\nSiftnet is installed uncompiled, and will use more CPU.")
            return
        build_data["artifacts"] += [f"/{path.as_posix()}" for path in libraries]
        build_data |= {"pure_python": False, "infer_tag": True}


if __name__ == "__main__":
    try:
        compile_all()
    except Exception as error:
        sys.exit(str(error))
