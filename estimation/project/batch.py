"""A run without a window: read the file, compute what it asks for, and write what the options ask for."""

from collections.abc import Sequence
from pathlib import Path

from estimation.errors import InputError
from estimation.files import KnownFiles, require_other_file, require_replaceable, stamp_of
from estimation.phrases import quoted
from estimation.project import stages
from estimation.project.analysis import read_analysis
from estimation.project.archive import SUFFIX, read_project, write_project
from estimation.project.imputed import donors_of
from estimation.project.output import run_analysis
from estimation.project.project import Project
from estimation.project.refusal import spelled_out
from estimation.project.reporting import build_document
from estimation.project.stage import Results
from estimation.project.views.view import Json
from estimation.report.document import REPORT_KINDS, Document
from estimation.report.writers.calculators.files import CALCULATOR_KINDS, write_calculator
from estimation.report.writers.scripts.files import SCRIPT_KINDS, write_script


class BatchRun:
    def __init__(
        self,
        file: Path,
        projects: Sequence[Path],
        scripts: Sequence[Path],
        reports: Sequence[Path],
        calculators: Sequence[Path],
    ) -> None:
        self._projects, self._scripts, self._calculators, self._results = projects, scripts, calculators, Results()
        for paths, suffixes in (
            (projects, [SUFFIX]),
            (scripts, SCRIPT_KINDS.values()),
            (reports, REPORT_KINDS.values()),
            (calculators, CALCULATOR_KINDS.values()),
        ):
            for path in paths:
                if path.suffix.lower() not in map(str.lower, suffixes):
                    raise InputError(f"The name {quoted(path.name)} must end in {' or '.join(suffixes)}.")
        self._known = KnownFiles(file)
        is_project = file.suffix.lower() == SUFFIX
        if is_project:
            project = read_project(file)
            self._analysis = project.analysis
            stages.supply(self._results, project)
        else:
            self._analysis = read_analysis(file)
            if self._analysis.data.is_left_out:
                raise InputError(
                    f"{quoted(file.name)} holds choices for pasted data, but not the data. "
                    "Put the data in a file, and replace “pasted” with the “path” of that file."
                )
        for path in (*projects, *scripts, *reports, *calculators):
            require_other_file(path, self._analysis.judging.path)
            require_other_file(path, self._analysis.data.path)
            require_replaceable(path)
            if stamp_of(path) and path.samefile(file) and not (is_project and path in projects):
                raise InputError(f"{quoted(path.name)} is the file that is being run. Choose another name.")

    def results_as_json(self) -> Json:
        try:
            return run_analysis(self._analysis, self._results)
        except InputError as error:
            raise InputError(spelled_out(error, self._analysis.model)) from None

    def write_files(self) -> None:
        for path in self._projects:
            source = self._results.get(stages.SOURCE, self._analysis)
            project = Project(self._analysis, source, self._results.get(stages.OTHER, self._analysis))
            write_project(project, path, known=self._known, donors=donors_of(self._analysis, self._results))
        for path in self._scripts:
            fit = self._results.get(stages.FIT, self._analysis)
            write_script(fit, self._analysis.confidence, path, self._analysis.data.path)
        for path in self._calculators:
            write_calculator(self._results.get(stages.EQUATION, self._analysis), self._analysis.wording, path)

    def document(self) -> Document:
        return build_document(self._analysis, self._results)
