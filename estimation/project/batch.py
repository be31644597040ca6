"""A run without a window: read the file, compute what it asks for, and write what the options ask for."""

from collections.abc import Sequence
from pathlib import Path

from estimation.errors import InputError, quoted
from estimation.files import require_other_file
from estimation.project import stages
from estimation.project.analysis import read_analysis
from estimation.project.archive import SUFFIX, read_project, write_project
from estimation.project.history import Project
from estimation.project.output import Json, run_analysis
from estimation.project.reporting import build_document
from estimation.project.stage import Results
from estimation.report.document import REPORT_KINDS, Document
from estimation.report.writers.scripts.files import SCRIPT_KINDS, data_path, write_script


class BatchRun:
    def __init__(self, file: Path, projects: Sequence[Path], scripts: Sequence[Path], reports: Sequence[Path]) -> None:
        self._projects, self._scripts, self._results = projects, scripts, Results()
        for paths, suffixes in (
            (projects, [SUFFIX]),
            (scripts, SCRIPT_KINDS.values()),
            (reports, REPORT_KINDS.values()),
        ):
            for path in paths:
                if path.suffix.lower() not in map(str.lower, suffixes):
                    raise InputError(f"The name {quoted(path.name)} must end in {' or '.join(suffixes)}.")
        if file.suffix.lower() == SUFFIX:
            project = read_project(file)
            self._analysis = project.analysis
            self._results.put(stages.SOURCE, project.analysis, project.source)
        else:
            self._analysis = read_analysis(file)
        for path in (*projects, *scripts, *map(data_path, scripts), *reports):
            require_other_file(path, self._analysis.data.path)

    def results_as_json(self) -> Json:
        return run_analysis(self._analysis, self._results)

    def write_files(self) -> None:
        for path in self._projects:
            write_project(Project(self._analysis, self._results.get(stages.SOURCE, self._analysis)), path)
        for path in self._scripts:
            write_script(self._results.get(stages.FIT, self._analysis), self._analysis.confidence, path)

    def document(self) -> Document:
        return build_document(self._analysis, self._results)
