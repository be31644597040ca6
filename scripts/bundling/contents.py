"""What goes into the bundle and what stays out."""

import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PyInstaller.depend.bindepend import get_imports

from bundling import PROJECT, ROOT, Entry

UNUSED_MODULES = [
    "PySide6.QtNetwork",
    "pyarrow._flight",
    "pyarrow._substrait",
    "pyarrow.flight",
    "pyarrow.substrait",
    "pyarrow.tests",
    "pyqtgraph.examples",
    "pyqtgraph.opengl",
    "readline",  # it would also bring the GPL with it
    "tkinter",
]
UNUSED_FILES = re.compile(
    r"""
    pyarrow/(include|includes|src|tests)/ | pyarrow/.*(flight|substrait) | pyarrow/.*\.(pyx|pxd|pxi|lib)$
    | pyarrow/libarrow_python\w*\.so(\.\d+\.0\.0)?$
    | PySide6/(Qt/)?translations/ | opengl32sw\.dll
    | plugins/(egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations|wayland-graphics-[^/]*)/
    | plugins/platforms/(lib)?q(eglfs|linuxfb|minimal|vkkhrdisplay|vnc)
    | plugins/imageformats/(lib)?q(pdf|tga|wbmp|webp)
    | plugins/.*(virtualkeyboard|gtk3)
    """,
    re.VERBOSE,
)


def own_files() -> list[tuple[str, str]]:
    """The examples, icons and manual, each with the folder that the code expects it in."""
    files = (file for folder in ("resources", "docs") for file in sorted((ROOT / folder).rglob("*")))
    return [
        (str(file), str(file.parent.relative_to(ROOT)))
        for file in files
        if file.is_file() and file.suffix not in (".py", ".pyc")
    ]


def development_modules() -> list[str]:
    """Modules that only the extras installed. Libraries import some if they can, which would draw them in."""
    needed: set[str] = set()
    waiting = list(PROJECT["dependencies"])
    while waiting:
        requirement = Requirement(waiting.pop())
        name = canonicalize_name(requirement.name)
        if name not in needed and (not requirement.marker or requirement.marker.evaluate({"extra": ""})):
            needed.add(name)
            waiting += metadata.requires(name) or []
    return [
        module
        for module, packages in metadata.packages_distributions().items()
        if module.isidentifier() and needed.isdisjoint(map(canonicalize_name, packages))
    ]


def trim(binaries: list[Entry], data: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Drop the unused files, and the libraries that only they load."""
    sources = {Path(name).name: source for name, source, kind in binaries if kind != "SYMLINK"}
    unused = {Path(name).name for name, _, _ in binaries if _is_unused(name)}
    suspects = _loaded_by(unused, sources)
    # Python loads its own library and the extension modules by name, whatever else links to them.
    suspects -= {Path(name).name for name, _, kind in binaries if kind == "EXTENSION"} - unused
    suspects -= {name for name in suspects if name.lower().startswith(("libpython", "python"))}
    dropped = suspects - _loaded_by(sources.keys() - suspects, sources)

    def is_kept(entry: Entry) -> bool:
        name, _, kind = entry
        is_library = Path(name).name in sources
        return Path(name).name not in dropped if is_library or kind == "SYMLINK" else not _is_unused(name)

    return list(filter(is_kept, binaries)), list(filter(is_kept, data))


def _is_unused(name: str) -> bool:
    return bool(UNUSED_FILES.search(Path(name).as_posix()))


def _loaded_by(libraries: Iterable[str], sources: dict[str, str]) -> set[str]:
    """The libraries themselves and all that they link to, directly or not."""
    found: set[str] = set()
    waiting = set(libraries)
    while waiting:
        found |= waiting
        linked = {link for library in waiting for link in _links(sources[library])}
        waiting = {name for name in sources if name.lower() in linked} - found
    return found


@cache
def _links(library: str) -> set[str]:
    return {Path(name).name.lower() for name, _ in get_imports(library)}
