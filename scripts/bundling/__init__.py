"""The parts of the bundle's build, and the places that they share."""

import runpy
import sys
import tomllib
from pathlib import Path

RECIPE = Path(__file__).resolve().with_name("logitlab.spec")
ROOT = RECIPE.parents[2]
WORK = ROOT / "build" / "bundle"
LICENCES = WORK / "licences"
ICON = WORK / {"darwin": "logitlab.icns", "win32": "logitlab.ico"}.get(sys.platform, "logitlab.png")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
VERSION: str = runpy.run_path(str(ROOT / "estimation" / "__init__.py"))["VERSION"]

# PyInstaller's record of a file: its name in the bundle, where it comes from, and its kind.
Entry = tuple[str, str, str]
