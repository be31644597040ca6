"""The steps that prepare a table, as data. Each reads as a sentence; `prepare` carries them out."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from estimation.data.table import spell_number
from estimation.phrases import counted, listed, quoted
from estimation.values import Choice

Test = Literal["is", "is_not", "<", "<=", ">", ">=", "between", "missing", "not_missing"]
TEST_WORDS: dict[Test, str] = {
    "is": "is",
    "is_not": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "between": "is between",
    "missing": "is missing",
    "not_missing": "is not missing",
}
Answer = Literal["real_values", "amounts", "not_matched", "not_counts", "independent"]
_ANSWER_WORDS: dict[Answer, str] = {
    "real_values": "holds real values, and no codes for missing ones",
    "amounts": "holds amounts, not codes for groups",
    "not_matched": "does not name matched sets",
    "independent": "does not name people or sites whose rows are alike",
    "not_counts": "does not count cases",
}


def _spelled(values: tuple[str | float, ...]) -> list[str]:
    return [quoted(value) if isinstance(value, str) else spell_number(float(value)) for value in values]


class Condition(Choice, frozen=True):
    column: str
    test: Test
    values: tuple[str | float, ...] = ()

    def __str__(self) -> str:
        joint = " and " if self.test == "between" else " or "
        return f"{self.column} {TEST_WORDS[self.test]} {joint.join(_spelled(self.values))}".strip()


class _Step(Choice, tag_field="step", frozen=True):
    pass


class OfColumns(_Step, frozen=True, kw_only=True):
    """A change to a column, and the same to each of the columns in `also`."""

    also: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((getattr(self, "column"), *self.also)))  # noqa: B009  (each kind has it first)

    @property
    def _names(self) -> str:
        return listed(self.columns, most=12)


def _joined(conditions: tuple[Condition, ...], match: str) -> str:
    return (" and " if match == "all" else " or ").join(map(str, conditions))


class Filter(_Step, tag="filter", frozen=True):
    conditions: tuple[Condition, ...]
    match: Literal["all", "any"] = "all"

    def __str__(self) -> str:
        return f"Keep rows where {_joined(self.conditions, self.match)}"


class Distinct(_Step, tag="distinct", frozen=True):
    columns: tuple[str, ...] = ()  # none: all of them

    def __str__(self) -> str:
        return f"Keep the first of any rows that agree in {listed(self.columns) or 'every column'}"


class YesNo(_Step, tag="yes_no", frozen=True):
    into: str
    condition: Condition
    more: tuple[Condition, ...] = ()
    match: Literal["all", "any"] = "all"

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (self.condition, *self.more)

    def __str__(self) -> str:
        return f"{self.into}: yes where {_joined(self.conditions, self.match)}"


class Rename(_Step, tag="rename", frozen=True):
    column: str
    name: str

    def __str__(self) -> str:
        return f"Rename {self.column} to {self.name}"


class Label(_Step, tag="label", frozen=True):
    column: str
    label: str

    def __str__(self) -> str:
        return f"Label {self.column} as {quoted(self.label)}"


class SetMissing(OfColumns, tag="missing", frozen=True):
    column: str
    values: tuple[str | float, ...]

    def __str__(self) -> str:
        return f"In {self._names}, treat {listed(_spelled(self.values))} as missing"


class MissingAsLevel(OfColumns, tag="missing_as_level", frozen=True):
    column: str
    level: str = "Not known"

    def __str__(self) -> str:
        return f"In {self._names}, missing values become the level {quoted(self.level)}"


class GroupRare(_Step, tag="group_rare", frozen=True):
    """The levels that stay are those in `keep`, or else the `most` commonest of those with `least` rows."""

    column: str
    least: Annotated[int, Meta(ge=1)] = 1
    most: Annotated[int, Meta(ge=1)] | None = None
    keep: tuple[str, ...] | None = None
    level: str = "Other"

    def __str__(self) -> str:
        rules = [f"with under {counted(self.least, 'row')}"] * (self.least > 1)
        rules += [f"beyond the {self.most:,} commonest"] if self.most else []
        which = " or ".join(rules) if self.keep is None else f"other than {listed(_spelled(self.keep))}"
        return f"In {self.column}, levels {which or 'without rows'} become {quoted(self.level)}"


class StrayAsMissing(_Step, tag="stray_as_missing", frozen=True):
    column: str

    def __str__(self) -> str:
        return f"In {self.column}, treat cells that are not numbers or dates as missing"


class KeepNA(_Step, tag="keep_na", frozen=True):
    column: str

    def __str__(self) -> str:
        return f"In {self.column}, keep NA as a level"


class KeepApart(_Step, tag="keep_apart", frozen=True):
    column: str
    levels: tuple[str, ...]

    def __str__(self) -> str:
        return f"In {self.column}, keep {listed(_spelled(self.levels))} apart"


class Confirm(_Step, tag="confirm", frozen=True):
    """The answer to a question about a column, where it is that the column is what it was taken for."""

    column: str
    answer: Answer

    def __str__(self) -> str:
        return f"{self.column} {_ANSWER_WORDS[self.answer]}"


class Levels(OfColumns, tag="levels", frozen=True):
    """Rename levels, merging those that end up with one name, and put the named ones first in this order."""

    column: str
    rename: dict[str, str] = {}  # noqa: RUF012  (msgspec copies the default)
    order: tuple[str, ...] = ()

    def __str__(self) -> str:
        changes = [f"{quoted(old)} becomes {quoted(new)}" for old, new in self.rename.items()]
        order = [f"the order is {', '.join(self.order)}"] if self.order else []
        return f"In {self._names}, {listed(changes + order)}"


class AsNumbers(OfColumns, tag="as_numbers", frozen=True):
    column: str
    decimal: Literal[".", ","] = "."

    def __str__(self) -> str:
        return f"Read {self._names} as numbers with a decimal {'point' if self.decimal == '.' else 'comma'}"


class AsCategories(OfColumns, tag="as_categories", frozen=True):
    column: str

    def __str__(self) -> str:
        return f"Read {self._names} as categories"


class AsDates(OfColumns, tag="as_dates", frozen=True):
    column: str
    format: str
    others_missing: bool = False

    def __str__(self) -> str:
        pattern = self.format
        for code, word in {"%d": "day", "%m": "month", "%b": "month", "%Y": "year", "%y": "year"}.items():
            pattern = pattern.replace(code, word)
        return f"Read {self._names} as dates ({pattern})" + (", the rest as missing" if self.others_missing else "")


class Bands(_Step, tag="bands", frozen=True):
    """Each cut is the lowest value of the band above it. `groups` asks for cuts at quantiles instead."""

    column: str
    into: str
    cuts: tuple[float, ...] = ()
    groups: Annotated[int, Meta(ge=2, le=100)] | None = None

    def __str__(self) -> str:
        if self.groups:
            return f"{self.into}: {self.column} cut at its quantiles into {self.groups} bands"
        return f"{self.into}: {self.column} cut at {listed(_spelled(self.cuts))}"


class Rescale(_Step, tag="rescale", frozen=True):
    column: str
    into: str
    subtract: float | Literal["mean"] = 0.0
    divide: float | Literal["sd"] = 1.0

    def __str__(self) -> str:
        less = "its mean" if self.subtract == "mean" else spell_number(float(self.subtract))
        over = "its standard deviation" if self.divide == "sd" else spell_number(float(self.divide))
        changes = []
        if self.subtract != 0:
            changes.append(f" less {less}")
        if self.divide != 1:
            changes.append(f" divided by {over}")
        return f"{self.into}: {self.column}{','.join(changes)}"


class DatePart(_Step, tag="date_part", frozen=True):
    column: str
    into: str
    part: Literal["year", "month"]

    def __str__(self) -> str:
        return f"{self.into}: the {self.part} of {self.column}"


class Formula(_Step, tag="formula", frozen=True):
    into: str
    formula: str

    def __str__(self) -> str:
        return f"{self.into} = {self.formula.strip().removeprefix('=').strip()}"


class Scale(_Step, tag="scale", frozen=True):
    into: str
    items: tuple[str, ...]
    score: Literal["sum", "mean"] = "sum"
    reversed: tuple[str, ...] = ()
    ends: tuple[float, float] | None = None  # the lowest and highest possible answer; None: those that occur
    least: Annotated[int, Meta(ge=1)] | None = None  # of the items must be answered; None: all

    def __str__(self) -> str:
        parts = [f"{self.into}: the {self.score} of {listed(self.items, most=12)}"]
        if self.reversed:
            ends = f" on a scale from {' to '.join(_spelled(self.ends))}" if self.ends else ""
            parts.append(f"with {listed(self.reversed, most=12)} reversed{ends}")
        if self.least and self.least < len(self.items):
            filled = ", the others taking their mean" if self.score == "sum" else ""
            parts.append(f"where at least {self.least} of them have an answer{filled}")
        return ", ".join(parts)


Step = (
    Filter
    | Distinct
    | Scale
    | MissingAsLevel
    | GroupRare
    | YesNo
    | Rename
    | Label
    | SetMissing
    | KeepNA
    | StrayAsMissing
    | KeepApart
    | Confirm
    | Levels
    | AsNumbers
    | AsCategories
    | AsDates
    | Bands
    | Rescale
    | DatePart
    | Formula
)


def made_by(step: Step) -> str | None:
    """The name that the step gives to a column."""
    return step.name if isinstance(step, Rename) else getattr(step, "into", None)


def one_by_one(step: Step) -> list[Step]:
    if isinstance(step, OfColumns):
        return [replace(step, column=name, also=()) for name in step.columns]
    return [step]


class StepEdit(Choice, frozen=True):
    """A change to the list of steps: `remove` of them from `position` on give way to `insert`."""

    insert: tuple[Step, ...] = ()
    position: int | None = None  # None is the end
    remove: int = 0
    trials: str | None = None  # a column that it makes, for the model to take as its totals
