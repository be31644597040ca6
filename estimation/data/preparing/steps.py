"""The steps that prepare a table, as data. Each reads as a sentence; `prepare` carries them out."""

from typing import Literal

from estimation.data.table import spell_number
from estimation.phrases import listed, quoted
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
Answer = Literal["real_values", "amounts", "not_matched", "not_counts"]
_ANSWER_WORDS: dict[Answer, str] = {
    "real_values": "holds real values, and no codes for missing ones",
    "amounts": "holds amounts, not codes for groups",
    "not_matched": "does not name matched sets",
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


class Filter(_Step, tag="filter", frozen=True):
    conditions: tuple[Condition, ...]
    match: Literal["all", "any"] = "all"

    def __str__(self) -> str:
        return "Keep rows where " + (" and " if self.match == "all" else " or ").join(map(str, self.conditions))


class YesNo(_Step, tag="yes_no", frozen=True):
    into: str
    condition: Condition

    def __str__(self) -> str:
        return f"{self.into}: yes where {self.condition}"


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


class SetMissing(_Step, tag="missing", frozen=True):
    column: str
    values: tuple[str | float, ...]

    def __str__(self) -> str:
        return f"In {self.column}, treat {listed(_spelled(self.values))} as missing"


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


class Levels(_Step, tag="levels", frozen=True):
    """Rename levels, merging those that end up with one name, and put the named ones first in this order."""

    column: str
    rename: dict[str, str] = {}  # noqa: RUF012  (msgspec copies the default)
    order: tuple[str, ...] = ()

    def __str__(self) -> str:
        changes = [f"{quoted(old)} becomes {quoted(new)}" for old, new in self.rename.items()]
        order = [f"the order is {', '.join(self.order)}"] if self.order else []
        return f"In {self.column}, {listed(changes + order)}"


class AsNumbers(_Step, tag="as_numbers", frozen=True):
    column: str
    decimal: Literal[".", ","] = "."

    def __str__(self) -> str:
        return f"Read {self.column} as numbers with a decimal {'point' if self.decimal == '.' else 'comma'}"


class AsCategories(_Step, tag="as_categories", frozen=True):
    column: str

    def __str__(self) -> str:
        return f"Read {self.column} as categories"


class AsDates(_Step, tag="as_dates", frozen=True):
    column: str
    format: str
    others_missing: bool = False

    def __str__(self) -> str:
        pattern = self.format
        for code, word in {"%d": "day", "%m": "month", "%b": "month", "%Y": "year", "%y": "year"}.items():
            pattern = pattern.replace(code, word)
        return f"Read {self.column} as dates ({pattern})" + (", the rest as missing" if self.others_missing else "")


class Bands(_Step, tag="bands", frozen=True):
    """Each cut is the lowest value of the band above it."""

    column: str
    into: str
    cuts: tuple[float, ...]

    def __str__(self) -> str:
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


Step = (
    Filter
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


class StepEdit(Choice, frozen=True):
    """A change to the list of steps: `remove` of them from `position` on give way to `insert`."""

    insert: tuple[Step, ...] = ()
    position: int | None = None  # None is the end
    remove: int = 0
