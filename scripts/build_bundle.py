"""Build the self-contained application in dist/, check its size, try it, and pack it."""

import argparse
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from bundling import ICON, LICENCES, RECIPE, ROOT, VERSION, WORK
from bundling.icon import draw_icon
from smoke import try_application

LIMIT_MB = 600
DIST = ROOT / "dist"
FOLDER = DIST / ("LogitLab.app" if sys.platform == "darwin" else "LogitLab")
COMMAND = FOLDER / {"darwin": "Contents/MacOS/LogitLab", "win32": "logitlab-console.exe"}.get(sys.platform, "logitlab")


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bundle", description=__doc__)
    parser.add_argument("--installer-only", action="store_true", help="for a Windows application already in dist/")
    if parser.parse_args().installer_only:
        make_installer()
        return
    WORK.mkdir(parents=True, exist_ok=True)
    draw_icon(ICON)
    options = ["--noconfirm", "--clean", "--log-level=WARN", f"--distpath={DIST}", f"--workpath={WORK}"]
    if subprocess.call([sys.executable, "-m", "PyInstaller", *options, str(RECIPE)], cwd=ROOT):
        sys.exit("PyInstaller failed; its reason is above.")
    if sys.platform != "darwin":  # there they are inside the application, which is signed and cannot be added to
        shutil.copytree(LICENCES, FOLDER / "licences")
    if sys.platform == "linux":
        for file in (ICON, ROOT / "resources" / "logitlab.desktop", RECIPE.with_name("add-to-menu")):
            shutil.copy(file, FOLDER)

    size = megabytes(FOLDER)
    if size >= LIMIT_MB:
        sys.exit(f"{FOLDER} takes {size:.0f} MB, and the limit is {LIMIT_MB} MB.")
    try_application(COMMAND)
    archive = pack(FOLDER)
    print(f"{FOLDER}: {size:.0f} MB\n{archive}: {archive.stat().st_size / 1e6:.0f} MB")
    if sys.platform == "win32":
        make_installer()


def make_installer() -> None:
    """NSIS runs on Linux too, so an application that was built under Wine can be given its installer."""
    folder, installer = DIST / "LogitLab", DIST / f"logitlab-{VERSION}-setup.exe"
    compiler = shutil.which("makensis") or shutil.which("makensis", path=r"C:\Program Files (x86)\NSIS")
    if not (folder / "LogitLab.exe").is_file():
        sys.exit(f"There is no Windows application in {folder}.")
    if compiler is None:
        sys.exit("The installer needs NSIS. Install it, and run this again with --installer-only.")
    names = {"VERSION": VERSION, "FOLDER": folder, "ICON": ICON.with_suffix(".ico"), "OUTPUT": installer}
    definitions = [f"-D{name}={value}" for name, value in names.items()]
    subprocess.run(
        [compiler, "-V2", "-INPUTCHARSET", "UTF8", *definitions, RECIPE.with_name("installer.nsi")], check=True
    )
    print(f"{installer}: {installer.stat().st_size / 1e6:.0f} MB")


def megabytes(folder: Path) -> float:
    return sum(file.lstat().st_size for file in folder.rglob("*") if not file.is_dir()) / 1e6


def pack(folder: Path) -> Path:
    name = f"LogitLab-{VERSION}-{platform.system().replace('Darwin', 'macOS')}-{platform.machine()}".lower()
    # A zip made here would lose the links that the Linux and macOS applications hold.
    kind = "zip" if sys.platform == "win32" else "gztar"
    return Path(shutil.make_archive(str(DIST / name), kind, folder.parent, folder.name))


if __name__ == "__main__":
    main()
