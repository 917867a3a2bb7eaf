"""Finds the compiled forms of a package's modules. Installation builds them where there is a C compiler.

`name.pxd` beside `name.py` gives that module C types, and has it compiled as it stands. `name.pyx` is a twin that
takes its place: loops over characters, numbers or nodes, which give what `name.py` gets from numpy, `str` or lxml.
The libraries lie in a folder named after a hash of these files, so an old build never hides an edit.
"""

import zlib
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

BUILT = "_built"
SUFFIX = EXTENSION_SUFFIXES[0]


def sources_in(package: Path) -> list[Path]:
    """What Cython is given, one file for each compiled module."""
    typed = {types.stem: types.with_suffix(".py") for types in package.glob("*.pxd")}
    return sorted((typed | {twin.stem: twin for twin in package.glob("*.pyx")}).values())


def folder_for(package: Path) -> Path:
    files = [file for source in sources_in(package) for file in sorted(package.glob(f"{source.stem}.*"))]
    return package / BUILT / f"{zlib.crc32(b''.join(map(Path.read_bytes, files))):08x}"


def prefer_compiled(search_path: list[str]) -> None:
    """A package calls this with its `__path__`, before it imports its modules."""
    package = Path(search_path[0])
    folder = folder_for(package)
    # Its modules call each other in C, so it takes all of them or none.
    if all((folder / f"{source.stem}{SUFFIX}").exists() for source in sources_in(package)):
        search_path.insert(0, str(folder))
