"""scripts/benchmark [PART…] prints the tables of docs/performance.md."""

import compileall
import importlib
import subprocess
import sys
from pathlib import Path

COMPARED = (
    "fitting",
    "inference",
    "designs",
    "imputation",
    "validation",
    "large_models",
    "reading",
    "processes",
    "window",
)
ALONE = ("features", "views")

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[2]))
    if sys.argv[1:2] == ["--alone"]:
        importlib.import_module(sys.argv[2]).main()
        sys.exit()
    parts = sys.argv[1:] or COMPARED
    if unknown := set(parts) - {*COMPARED, *ALONE}:
        sys.exit(f"There is no part named {unknown.pop()}. The parts are {', '.join(COMPARED + ALONE)}.")
    for package in ("estimation", "gui", "resources"):  # as pip does for an installed copy, and did for the peers
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    if set(parts) & set(COMPARED):
        print("| Work | LogitLab | Beside | Its time | Its time over ours |\n|---|---|---|---|---|", flush=True)
    # Each in a process of its own, so that one's memory and libraries do not slow the next.
    sys.exit(max(subprocess.call([sys.executable, __file__, "--alone", part]) != 0 for part in parts))
