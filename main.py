"""LogitLab's entry point: the window, or a batch run of an analysis file."""

import argparse
import os
import sys
from pathlib import Path


def main(arguments: list[str] | None = None) -> int:
    # Arrow otherwise reserves a gigabyte of addresses, which a cap on memory counts.
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "64MiB")
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] == ["run"]:
        parser = argparse.ArgumentParser("logitlab run", description="Run an analysis and print the results as JSON.")
        parser.add_argument("file", type=Path, help="an analysis .json")
        return _run(parser.parse_args(arguments[1:]).file)
    parser = argparse.ArgumentParser(
        "logitlab",
        description="Fit a proportion or a logistic regression by pointing and clicking.",
        epilog="“logitlab run FILE” runs an analysis without a window.",
    )
    parser.add_argument("file", type=Path, nargs="?", help="a data file or an analysis .json to open")
    file = parser.parse_args(arguments).file

    from gui.app import create_application, show_window

    application = create_application()
    window = show_window(file)
    try:
        return application.exec()
    finally:
        window.session.close()


def _run(file: Path) -> int:
    from estimation.errors import InputError
    from estimation.project.analysis import read_analysis
    from estimation.project.batch import run_analysis, to_json

    try:
        output = run_analysis(read_analysis(file))
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    sys.stdout.buffer.write(to_json(output) + b"\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
