"""The licences of what is in the bundle, found by tracing each bundled file to the package that it came from."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from bundling import ROOT, Entry

LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|sbom", re.IGNORECASE)
QT_PACKAGES = ("pyside6-essentials", "shiboken6")
DEBIAN_TEXTS = Path("/usr/share/common-licenses")
INTRODUCTION = """\
Software that is included in LogitLab

Each part has a folder here with its licence. The example data are credited in the application.

Qt, PySide6 and Shiboken6 are used unchanged under the GNU LGPL, version 3. They are separate files in the
application, and you may replace them with your own builds. Their source is at https://code.qt.io. Their
packages hold no licence text, so the LGPL and the GPL that it builds on were added from a copy.

Qt-third-party.txt, beside those, has the notices of the libraries that are compiled into Qt. They were gathered
from Debian 12, so a library that Qt has taken up since version 6.4 may be lacking; Qt's own list is at
https://doc.qt.io/qt-6/licenses-used-in-qt.html. A library that is compiled into another package, or shipped
inside it, is covered only as far as that package's own files cover it.
"""


@dataclass
class Part:
    name: str
    version: str
    texts: dict[str, Path] = field(default_factory=dict)


def write_licences(entries: Iterable[Entry], folder: Path) -> None:
    sources = {Path(source) for _, source, kind in entries if kind != "SYMLINK" and source and Path(source).is_file()}
    parts, untraced = _trace(sources)
    shutil.rmtree(folder, ignore_errors=True)
    for part in parts:
        for name, text in part.texts.items():
            target = folder / part.name / name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, target)
    missing = [part.name for part in parts if not part.texts] + sorted(file.name for file in untraced)
    verdict = f"No licence was found for: {', '.join(missing)}." if missing else "Each part below has a licence text."
    listing = "\n".join(f"{part.name} {part.version}".strip() for part in parts)
    (folder / "README.txt").write_text(f"{INTRODUCTION}\n{verdict}\n\n{listing}\n", encoding="utf-8")
    print(f"Licences: {len(parts)} parts. {verdict if missing else 'None is without a text.'}")


def _trace(sources: set[Path]) -> tuple[list[Part], set[Path]]:
    parts = [_python()]
    remaining = {source.resolve() for source in sources}
    for package in sorted(metadata.distributions(), key=lambda package: package.name.lower()):
        files = {Path(str(file.locate())).resolve() for file in package.files or []}
        if files & remaining:
            parts.append(_python_package(package))
            remaining -= files
    remaining = {file for file in remaining if not _is_ours(file) and not _is_part_of_python(file)}
    owners = {file: _debian_owner(file) for file in remaining}
    parts += _debian_packages(sorted({owner for owner in owners.values() if owner}))
    return parts, {file for file, owner in owners.items() if not owner}


def _is_ours(file: Path) -> bool:
    return file.is_relative_to(ROOT) and not file.is_relative_to(Path(sys.prefix).resolve())


def _is_part_of_python(file: Path) -> bool:
    in_library = file.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
    return in_library or bool(re.match(r"(lib)?python|.*\.pyd$", file.name, re.IGNORECASE))


def _python() -> Part:
    places = (Path(folder) / "LICENSE.txt" for folder in (sysconfig.get_path("stdlib"), sys.base_prefix))
    return Part("python", platform.python_version(), {place.name: place for place in places if place.is_file()})


def _python_package(package: metadata.Distribution) -> Part:
    part = Part(canonicalize_name(package.name), package.version)
    for file in package.files or []:
        within = "/".join(file.parts[1:])
        if file.parts[0].endswith(".dist-info") and LICENCE_FILE.search(within):
            part.texts[within.removeprefix("licenses/")] = Path(str(file.locate()))
    if part.name in QT_PACKAGES:
        part.texts |= {text.name: text for text in Path(__file__).with_name("texts").iterdir()}
    return part


def _debian_owner(library: Path) -> str | None:
    if not shutil.which("dpkg-query"):
        return None
    # With /lib merged into /usr/lib, a package may list the file under either.
    places = [str(library), str(library).removeprefix("/usr")]
    answer = subprocess.run(["dpkg-query", "--search", *places], capture_output=True, text=True).stdout
    return answer.partition(": ")[0] or None


def _debian_packages(packages: list[str]) -> Iterator[Part]:
    for package in packages:
        name = package.partition(":")[0]
        query = ["dpkg-query", "--show", "--showformat=${Version}", package]
        part = Part(name, subprocess.check_output(query, text=True))
        notice = Path("/usr/share/doc") / name / "copyright"
        if notice.is_file():
            # Debian's notices point to the common licences and do not quote them.
            cited = re.findall(r"common-licenses/([\w.+-]*\w)", notice.read_text(errors="replace"))
            part.texts = {text: DEBIAN_TEXTS / text for text in cited if (DEBIAN_TEXTS / text).is_file()}
            part.texts[notice.name] = notice
        yield part
