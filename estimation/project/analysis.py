"""Every choice that makes an analysis. The analysis file is this state, written as JSON."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from estimation.analysis.compare import KeptModel
from estimation.analysis.contrasts import Against
from estimation.analysis.groups import GroupsChoice
from estimation.analysis.study.run import Study
from estimation.analysis.study.world import Likeness
from estimation.analysis.surface import SurfaceChoice
from estimation.analysis.table_one import TableOneChoice
from estimation.data.preparing.steps import Condition, Step
from estimation.data.reading.options import ImportOptions
from estimation.data.simulate import Seed, Simulation
from estimation.data.sorting import Sort
from estimation.errors import InputError
from estimation.files import KnownFiles, replacing
from estimation.model.spec import Model
from estimation.phrases import Wording, quoted
from estimation.report.looks import FigureStyle, FigureTexts, ReportChoice, ReportKind, TableStyle
from estimation.values import Choice

PROFILES = "profile_intervals"  # the one word under `compute` that is no view
SectionName = Literal[
    "paragraph",
    "sample",
    "columns",
    "table_one",
    "groups",
    "coefficients",
    "cross_check",
    "comparison",
    "plots",
    "scenarios",
    "effects",
    "checks",
    "equation",
    "study",
    "versions",
]

_LARGEST_FILE = 2**28


class DataSource(ImportOptions, frozen=True):
    path: str | None = None
    pasted: str | None = None
    simulate: Simulation | None = None

    @property
    def title(self) -> str:
        return Path(self.path).name if self.path else "Simulated data" if self.simulate else "Pasted data"

    @property
    def is_left_out(self) -> bool:
        """Choices that were saved alone say that their data were pasted, but not what was pasted."""
        return self.pasted == ""


class Judging(ImportOptions, frozen=True):
    """What the model is judged on, in place of cross-validation. The import options are those of `path`."""

    bootstrap: Annotated[int, Meta(ge=10, le=100_000)] | None = None
    hold_out: Condition | Annotated[float, Meta(gt=0, lt=1)] | None = None
    path: str | None = None
    filters: bool = True  # whether they apply to the other file
    recalibrate: bool = False  # the predictions, by what is found

    @classmethod
    def of_file(cls, source: DataSource) -> "Judging":
        return cls(path=source.path, **{key: getattr(source, key) for key in ImportOptions.__struct_fields__})

    @property
    def source(self) -> DataSource | None:
        options = {key: getattr(self, key) for key in ImportOptions.__struct_fields__}
        return DataSource(path=self.path, **options) if self.path else None


class Analysis(Choice, frozen=True):
    data: DataSource
    model: Model | None = None
    prepare: tuple[Step, ...] = ()
    confidence: Annotated[float, Meta(ge=0.5, le=0.999999)] = 0.95
    per: dict[str, Annotated[float, Meta(gt=0)]] = {}  # noqa: RUF012  (the unit of a column's odds ratio)
    scenarios: tuple[dict[str, str | bool | float], ...] = ()
    scenario_names: tuple[str, ...] = ()
    current_scenario: Annotated[int, Meta(ge=0)] = 0  # the one that the controls, curves and study refer to
    draws: Annotated[int, Meta(ge=2, le=10_000_000)] = 1000
    seed: Seed = 1
    surface: SurfaceChoice | None = None
    profile_of: str | None = None  # a coefficient whose profile the window shows in place of the surface
    compute: tuple[str, ...] = ()  # “profile_intervals”, and the views that a batch run is to print
    groups: GroupsChoice | None = None
    subgroups: tuple[str, ...] = ()
    table_one: TableOneChoice | None = None
    validation: Judging | None = None
    kept: tuple[KeptModel, ...] = ()
    split_by: str | None = None  # the predictor by which the effect curves are split
    ratio_against: dict[str, float] = {}  # noqa: RUF012  (where a curve's odds ratio is 1; else at its median)
    first_curve: Annotated[int, Meta(ge=0)] = 0  # the place of the first predictor whose curve the window shows
    against: Against | None = None  # a contrast that the histogram shows in place of the probabilities
    threshold: Annotated[float, Meta(ge=0, le=1)] | None = None  # None: the share of events
    imputed_shown: str | None = None  # the column whose imputed values the window plots
    like: Likeness | None = None  # analyse data simulated like this model's, in place of the data themselves
    study: Study | None = None
    report: tuple[SectionName, ...] = ()  # none: the usual ones
    report_look: ReportChoice | None = None
    table_style: TableStyle = "medical"
    figure_style: FigureStyle = FigureStyle()
    figure_texts: dict[str, FigureTexts] = {}  # noqa: RUF012  (by the figure's name)
    cases_are: str = ""  # such as “participants”
    event_is: str = ""  # such as “death”
    groups_are: str = ""  # such as “patients”, where each has several rows
    sort: Sort | None = None  # of the grid; no result depends on it

    @property
    def title(self) -> str:
        return f"Simulated like {self.data.title}" if self.like else self.data.title

    @property
    def wording(self) -> Wording:
        is_counted = bool(self.model and (self.model.weights or self.model.trials))
        cases, event, groups = (" ".join(each.split()) for each in (self.cases_are, self.event_is, self.groups_are))
        return Wording(cases, event, not is_counted, groups=groups)

    @property
    def report_kind(self) -> ReportKind:
        return (self.report_look or ReportChoice()).kind

    @property
    def judging(self) -> Judging:
        return self.validation or Judging()

    @property
    def scenario_place(self) -> int:
        return min(self.current_scenario, max(len(self.scenarios) - 1, 0))

    @property
    def contrast(self) -> Against | None:
        """`against`, with another scenario in place of the current one or of one that is gone."""
        others = [place for place in range(len(self.scenarios)) if place != self.scenario_place]
        if self.against is None or not others or self.is_proportion:
            return None
        return self.against if self.against.scenario in others else Against(self.against.kind, others[0])

    @property
    def is_proportion(self) -> bool:
        return self.model is not None and not self.model.terms

    def scenario_name(self, place: int) -> str:
        return self.scenario_names[place] if place < len(self.scenario_names) else f"Scenario {place + 1}"


def read_analysis(path: Path) -> Analysis:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{quoted(path.name)} is too large to be an analysis file.")
        return decode_analysis(path.read_text("utf-8-sig"), path)
    except OSError as error:
        raise InputError(f"{quoted(path)} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{quoted(path.name)} is not an analysis file in the UTF-8 encoding.") from None


def decode_analysis(text: str, path: Path) -> Analysis:
    """`path` is the file that the text comes from, beside which the data file is looked for."""
    try:
        analysis = msgspec.json.decode(text, type=Analysis)
    except msgspec.ValidationError as error:
        raise InputError(f"{quoted(path.name)} is not a valid analysis. {_plainly(str(error))}.") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{quoted(path.name)} is not an analysis file. {error}.") from None
    data = analysis.data
    if sum(each is not None for each in (data.path, data.pasted, data.simulate)) != 1:
        raise InputError("“data” needs exactly one of “path”, “simulate” and “pasted”.")
    judging = analysis.validation
    if judging and sum(each is not None for each in (judging.bootstrap, judging.hold_out, judging.path)) != 1:
        raise InputError("“validation” needs exactly one of “bootstrap”, “hold_out” and “path”.")
    folder = Path(os.path.realpath(path)).parent
    return _with_paths(analysis, lambda given: os.path.normpath(folder / given))


def _with_paths(analysis: Analysis, change: Callable[[str], str]) -> Analysis:
    if analysis.data.path:
        analysis = replace(analysis, data=replace(analysis.data, path=change(analysis.data.path)))
    if other := analysis.judging.path:
        analysis = replace(analysis, validation=replace(analysis.judging, path=change(other)))
    return analysis


def encode_analysis(analysis: Analysis, path: Path, look_outside: bool = True) -> bytes:
    """A data file is named relative to `path` where it can be, so that the two can move together.

    Without `look_outside`, a data file that is neither beside nor below `path` keeps only its name.
    """
    folder = Path(os.path.realpath(path)).parent

    def stored(name: str) -> str:
        given = Path(name)
        source = given if given.is_relative_to(folder) else Path(os.path.realpath(given.parent), given.name)
        if look_outside or source.is_relative_to(folder):
            with suppress(ValueError):  # on Windows there is no way from one drive to another
                source = Path(os.path.relpath(source, folder))
        return source.as_posix() if look_outside or not (source.is_absolute() or ".." in source.parts) else source.name

    return msgspec.json.format(msgspec.json.encode(_with_paths(analysis, stored))) + b"\n"


def write_analysis(analysis: Analysis, path: Path, private: bool = False, known: KnownFiles | None = None) -> None:
    """Only a private copy holds the text that was pasted."""
    if analysis.data.pasted and not private:
        analysis = replace(analysis, data=replace(analysis.data, pasted=""))
    with replacing(path, private, known) as stream:
        stream.write(encode_analysis(analysis, path))


def _plainly(message: str) -> str:
    for technical, plain in {
        "Object contains unknown field": "There is no key named",
        "Object missing required field": "It lacks the key",
        "Invalid enum value": "It has the unknown value",
        " - at `$.": " at `",
    }.items():
        message = message.replace(technical, plain)
    return re.sub("`(.*?)`", r"“\1”", message)
