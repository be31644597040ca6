"""LogitLab's entry point: the window, or a batch run of an analysis file or a project."""

import argparse
import io
import os
import sys
from functools import partial
from pathlib import Path

_MEMORY_FOR_QT = 200e6  # Qt ends the process if it cannot load its parts
_ADDRESSES_FOR_A_WINDOW = 600e6


def main(arguments: list[str] | None = None) -> int:
    # Arrow otherwise reserves a gigabyte of addresses, which a cap on memory counts.
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "64MiB")
    # This reaches SciPy's own BLAS, which loads late. Each would also reserve memory for every core.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    for stream in (sys.stdout, sys.stderr):  # on Windows a pipe or a file otherwise gets the system's old code page
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    from estimation import VERSION, memory
    from estimation.errors import InputError

    memory.reserve_less_under_a_cap()
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] == ["run"]:
        return _run(arguments[1:])
    parser = argparse.ArgumentParser(
        "logitlab",
        description="Fit a proportion or a logistic regression by pointing and clicking.",
        epilog="“logitlab run FILE” runs an analysis without a window.",
    )
    parser.add_argument("file", type=Path, nargs="?", help="a data file, a project or an analysis .json to open")
    parser.add_argument("--version", action="version", version=f"LogitLab {VERSION}")
    file = parser.parse_args(arguments).file

    try:
        if memory.has_address_cap():
            memory.check_memory(_ADDRESSES_FOR_A_WINDOW, memory.MORE_MEMORY, "The window")
    except InputError as error:
        print(error, file=sys.stderr)
        return 2

    from gui.app import create_application, show_window

    application = create_application()
    window = show_window(file)
    status = application.exec()
    window.shut_down()
    return status


def _run(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("logitlab run", description="Run an analysis and print the results as JSON.")
    parser.add_argument("file", type=Path, help="an analysis .json or a .logitlab project")
    for option, help in {
        "--save": "also save a project (.logitlab)",
        "--report": "also write a report (.docx, .html, .pdf or .xlsx)",
        "--script": "also write a script that repeats the fit (.R or .py)",
        "--calculator": "also write a calculator of the probability (.xlsx or .html)",
    }.items():
        parser.add_argument(option, type=Path, action="append", default=[], metavar="FILE", help=help)
    options = parser.parse_args(arguments)

    from estimation import memory
    from estimation.errors import InputError

    try:
        with memory.plain_lack_of_memory():
            from estimation.project.batch import BatchRun
            from estimation.project.output import to_json

            run = BatchRun(options.file, options.save, options.script, options.report, options.calculator)
            output = run.results_as_json()
            run.write_files()
            if options.report:
                check_room = partial(memory.check_memory, _MEMORY_FOR_QT, memory.MORE_MEMORY, "Writing the report")
                check_room()
                document = run.document()
                check_room()
                from gui.app import write_reports_offscreen

                write_reports_offscreen(document, options.report)
                output["notices"] += document.omitted
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    sys.stdout.buffer.write(to_json(output) + b"\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
