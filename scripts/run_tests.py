"""Run pytest from any directory: on the files named, or else on the whole suite."""

import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def names_a_path(argument: str) -> bool:
    try:
        return bool(argument) and Path(argument.partition("::")[0]).exists()
    except OSError:  # a long -k expression is too long for a file name
        return False


if __name__ == "__main__":
    arguments = sys.argv[1:]
    # Left to itself, pytest would search the current directory.
    if Path.cwd() != ROOT and not any(map(names_a_path, arguments)):
        arguments.append(str(ROOT / "tests"))
    sys.exit(pytest.main(arguments))
