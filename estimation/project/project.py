"""A piece of work, as it is saved and as undo returns to it."""

from dataclasses import dataclass

from estimation.data.dataset import Dataset
from estimation.project.analysis import Analysis


@dataclass(frozen=True)
class Project:
    """The choices, and the data as they were read. Undo never goes back to the file."""

    analysis: Analysis
    source: Dataset
