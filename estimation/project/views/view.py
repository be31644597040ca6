"""A view: something that the window shows, a report holds and a batch run prints, declared once."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Literal, Protocol, TypeVar

from estimation.errors import InputError
from estimation.model.inference import Feature, chosen_inference
from estimation.project import stages
from estimation.project.analysis import Analysis, SectionName
from estimation.project.stage import Results, Stage
from estimation.report.document import Shown
from estimation.report.sentences import fit_heading, sample_line

Value = TypeVar("Value")
Json = dict[str, Any]
Place = Literal[
    "answer",
    "notes",
    "main",
    "estimates",
    "likelihood",
    "prediction",
    "data",
    "effects",
    "handover",
    "checks",
    "compare",
    "study",
]


class Known(Protocol):
    """The results that a view draws on."""

    @property
    def analysis(self) -> Analysis: ...
    @property
    def on_screen(self) -> bool: ...

    def get(self, stage: Stage[Value]) -> Value:
        """On the screen, only for a stage that the view needs, or one that those rest on."""

    def so_far(self, stage: Stage[Value]) -> Value | None:
        """None if the stage has failed or, on the screen, is still to come."""

    def has_failed(self, stage: Stage[Any]) -> bool: ...


def wants_detail(known: Known) -> bool:
    """A paper leaves out what only the window and the full record have room for."""
    return known.on_screen or known.analysis.report_kind == "record"


class Computed:
    """Results for a report or a batch run, each computed when it is first asked for."""

    on_screen = False

    def __init__(self, analysis: Analysis, results: Results) -> None:
        self.analysis, self._results = analysis, results

    def get(self, stage: Stage[Value]) -> Value:
        return self._results.get(stage, self.analysis)

    def so_far(self, stage: Stage[Value]) -> Value | None:
        try:
            return self.get(stage)
        except InputError:
            return None

    def has_failed(self, stage: Stage[Any]) -> bool:
        return self._results.error(stage, self.analysis) is not None


class View(ABC):
    title: ClassVar[str]
    help: ClassVar[str] = ""
    place: ClassVar[Place]
    section: ClassVar[SectionName]
    key: ClassVar[str] = ""  # under `compute`, the word that has a batch run print it
    comes_last_in_tab: ClassVar[bool] = False
    in_paper: ClassVar[bool] = False  # the full record has every view
    needs_predictors: ClassVar[bool] = True
    feature: ClassVar[Feature | None] = None  # what it needs of the design

    def is_present(self, analysis: Analysis) -> bool:
        """A view of one design only is not even listed under the others."""
        return True

    def has_content(self, known: Known) -> bool:
        """The same for a view of what only some data have. It is true until they are known."""
        return True

    def ruled_out(self, analysis: Analysis) -> str:
        """Why the design does not allow it."""
        return chosen_inference(analysis.model).why_not(self.feature) if analysis.model and self.feature else ""

    def why_not(self, analysis: Analysis) -> str:
        """Empty if the view applies."""
        if not self.is_present(analysis):
            return "This belongs to another kind of rows."
        alone = "Tick a predictor to see this." if self.needs_predictors and analysis.is_proportion else ""
        return self.ruled_out(analysis) or alone

    def is_printed(self, analysis: Analysis) -> bool:
        return self.key in analysis.compute

    def is_reported(self, analysis: Analysis) -> bool:
        return not self.why_not(analysis)

    def section_in(self, analysis: Analysis) -> SectionName:
        return self.section

    def is_in_paper(self, analysis: Analysis) -> bool:
        return self.in_paper

    @abstractmethod
    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        """The stages without which there is nothing to show."""

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        """The stages that fill the view in as they come."""
        return ()

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        """The choices that change the blocks, but none of those stages."""
        return ()

    def heading(self, known: Known) -> str:
        """Empty while it is not yet known."""
        if fit := known.so_far(stages.FIT):
            return fit_heading(fit)
        if (sample := known.so_far(stages.SAMPLE)) and not sample.terms:
            return sample_line(sample)
        return "No results for this model" if known.has_failed(stages.FIT) else ""

    @abstractmethod
    def blocks(self, known: Known) -> Iterator[Shown]: ...

    @abstractmethod
    def add_json(self, known: Known, output: Json) -> None: ...
