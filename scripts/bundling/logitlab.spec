# PyInstaller's recipe. Run it through scripts/bundle, which draws the icon first.
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

sys.path.insert(0, str(Path(SPECPATH).parent))  # noqa: F821 (PyInstaller defines it)

from bundling import ICON, LICENCES, ROOT, VERSION
from bundling.contents import UNUSED_MODULES, development_modules, own_files, trim
from bundling.licences import write_licences

found = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    # python-docx finds its templates by way of "parts/..", so that folder must exist.
    datas=[*own_files(), *collect_data_files("docx", include_py_files=True, includes=["parts/__init__.py"])],
    # These are imported from compiled code, which PyInstaller cannot read.
    hiddenimports=[*collect_submodules("pyreadstat"), *collect_submodules("msgspec")],
    excludes=[*UNUSED_MODULES, *development_modules()],
)
binaries, data = trim(found.binaries, found.datas)
write_licences([*found.scripts, *found.pure, *binaries, *data], LICENCES)
modules = PYZ(found.pure)


def program(name, console):
    icon = None if sys.platform == "linux" else str(ICON)
    return EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


if sys.platform == "darwin":
    from PyInstaller.building.datastruct import Tree
    from PyInstaller.building.osx import BUNDLE

    licences = Tree(str(LICENCES), prefix="licences")
    folder = COLLECT(program("LogitLab", console=False), binaries, data, licences, name="LogitLab")
    identifier = "org.logitlab.LogitLab"
    kind, description = f"{identifier}.project", "LogitLab project"
    properties = {
        "LSMinimumSystemVersion": "14.0",  # that of the pinned Qt
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": description,
                "CFBundleTypeRole": "Editor",
                "LSHandlerRank": "Owner",
                "LSItemContentTypes": [kind],
            }
        ],
        "UTExportedTypeDeclarations": [
            {
                "UTTypeIdentifier": kind,
                "UTTypeDescription": description,
                "UTTypeConformsTo": ["public.data", "public.content"],
                "UTTypeTagSpecification": {"public.filename-extension": ["logitlab"]},
            }
        ],
    }
    BUNDLE(
        folder,
        name="LogitLab.app",
        icon=str(ICON),
        version=VERSION,
        bundle_identifier=identifier,
        info_plist=properties,
    )
elif sys.platform == "win32":
    # A Windows program either opens a console or cannot print, so "run" has a program of its own.
    programs = [program("LogitLab", console=False), program("logitlab-console", console=True)]
    COLLECT(*programs, binaries, data, name="LogitLab")
else:
    COLLECT(program("logitlab", console=True), binaries, data, name="LogitLab")
