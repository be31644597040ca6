"""A piece of work, as it is saved and as undo returns to it."""

from dataclasses import dataclass

from estimation.data.dataset import Dataset
from estimation.project.analysis import Analysis


@dataclass(frozen=True)
class Project:
    """The choices, and the data as they were read. Undo never goes back to the file."""

    analysis: Analysis
    source: Dataset
    other: Dataset | None = None  # the file that the model is judged on, if that has been read

    def with_analysis(self, analysis: Analysis) -> "Project":
        is_same_file = analysis.judging.source == self.analysis.judging.source
        return Project(analysis, self.source, self.other if is_same_file else None)
