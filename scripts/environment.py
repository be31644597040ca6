"""Set up the checkout's environment if it needs it, then become its Python.

    scripts/python [--extras NAME,NAME] [arguments for Python]

Only the standard library is used, because this runs before anything is installed.
"""

import ctypes
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROJECT = ROOT / "pyproject.toml"
PINS = ROOT / "scripts" / "constraints.txt"
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# Asking for the library, not the package, survives renamings such as Ubuntu's libglib2.0-0t64.
DEBIAN_PACKAGE_BY_LIBRARY = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def main(arguments: list[str]) -> None:
    if arguments == ["--is-supported"]:
        sys.exit(not is_supported())
    extras: list[str] = []
    if arguments[:1] == ["--extras"] and len(arguments) > 1:
        extras, arguments = arguments[1].split(","), arguments[2:]
    set_up(extras)
    command = [str(PYTHON), *arguments]
    if os.name == "nt":  # exec there would return to the prompt at once and lose the exit status
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def is_supported() -> bool:
    """Whether all the pinned packages are built for this Python."""
    is_usual_build = sys.maxsize > 2**32 and not sysconfig.get_config_var("Py_GIL_DISABLED")
    return (3, 11) <= sys.version_info[:2] <= (3, 14) and sys.implementation.name == "cpython" and is_usual_build


def set_up(extras: list[str]) -> None:
    wanted = fingerprint()
    stamps = [ENVIRONMENT / f"ready-{part}" for part in ["application", *extras]]
    if PYTHON.exists() and all(stamp.exists() and stamp.read_text() == wanted for stamp in stamps):
        return
    packages = requirements(extras)
    print(f"Setting up {ENVIRONMENT}. The first time takes a minute or two.", file=sys.stderr)
    system_is_ready = install_debian_packages(missing_debian_packages())
    trials = ([__file__, "--is-supported"], ["-m", "pip", "--version"])
    if not (PYTHON.exists() and all(succeeds([str(PYTHON), *trial], silent=True) for trial in trials)):
        create_environment()
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if not succeeds([*pip, "--constraint", str(PINS), *packages]):
        sys.exit(
            "The packages could not be installed; pip's reason is above. If it could not connect, setting up needs a "
            "network. If it found no matching version, this system is too old for them: see docs/installing.md."
        )
    succeeds([str(PYTHON), "-m", "compileall", "-q", "estimation", "gui", "resources"])  # for a quick first start
    if system_is_ready:
        for stamp in stamps:
            stamp.write_text(wanted)


def fingerprint() -> str:
    sources = b"".join(file.read_bytes() for file in (PROJECT, PINS, Path(__file__)))
    return f"{sys.version_info.major}.{sys.version_info.minor} {hashlib.sha256(sources).hexdigest()}"


def requirements(extras: list[str]) -> list[str]:
    import tomllib  # only setting up needs it, and every start would pay for it

    project = tomllib.loads(PROJECT.read_text(encoding="utf-8"))["project"]
    optional = project["optional-dependencies"]
    if unknown := [extra for extra in extras if extra not in optional]:
        sys.exit(f"There is no extra named {unknown[0]!r}. The extras are {', '.join(optional)}.")
    return [*project["dependencies"], *(package for extra in extras for package in optional[extra])]


def create_environment() -> None:
    import venv

    # Links to another Python are not replaced unless the folder is cleared, which its own Python cannot do.
    venv.create(
        ENVIRONMENT, clear=Path(sys.prefix).resolve() != ENVIRONMENT.resolve(), symlinks=os.name != "nt", with_pip=True
    )


def missing_debian_packages() -> list[str]:
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return []
    missing = [package for library, package in DEBIAN_PACKAGE_BY_LIBRARY.items() if not can_load(library)]
    if not any(Path("/usr/share/fonts").rglob("*.[ot]tf")):
        missing.append("fonts-dejavu-core")
    if not importlib.util.find_spec("ensurepip"):
        missing.append(f"python3.{sys.version_info.minor}-venv")
    return missing


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_debian_packages(packages: list[str]) -> bool:
    """Say whether the packages are now there. Without them a batch run still works, so failing is not fatal."""
    if not packages:
        return True
    print(f"Installing system packages: {' '.join(packages)}", file=sys.stderr)
    as_root = [] if sys.platform == "win32" or os.geteuid() == 0 else ["sudo"]
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    if shutil.which(apt[0]):
        succeeds([*apt, "update"])  # one broken source fails this, yet the packages may still be had
        if succeeds([*apt, "install", "--yes", "--no-install-recommends", *packages]):
            return True
    advice = f"Ask an administrator to run: {shlex.join(['apt-get', 'install', *packages])}"
    if not PYTHON.exists() and not importlib.util.find_spec("ensurepip"):
        sys.exit(f"This Python cannot make an environment. {advice}")
    print(f"The window may not open without those packages. {advice}", file=sys.stderr)
    return False


def succeeds(command: list[str], silent: bool = False) -> bool:
    # Standard output is kept for the program that follows, whose JSON may be going into a pipe.
    output = subprocess.DEVNULL if silent else sys.stderr
    return subprocess.call(command, cwd=ROOT, stdout=output, stderr=output) == 0


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
