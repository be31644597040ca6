"""The column that a formula gives. Missing gives missing, and so does whatever is not a finite number."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, Literal, NamedTuple

import numpy as np

from estimation.data.levels import as_categories, find_level, recoded
from estimation.data.preparing.formula_syntax import COMPARISONS, FormulaError, Node
from estimation.data.table import Column, DateColumn, NumberColumn, Table, TextColumn
from estimation.errors import InputError
from estimation.phrases import counted, listed, quoted
from estimation.progress import checkpoint
from estimation.values import Floats

_DAY = 86_400
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_897  # the years 1 to 9999
_SAME_TO = 1e-14  # numbers that agree so closely differ only by rounding, as 0.1 + 0.2 and 0.3 do
_KIND_WORDS = {"number": "a number", "truth": "a yes or no", "date": "a date", "text": "text"}


class Function(NamedTuple):
    usage: str
    fewest: int
    most: int | None


FUNCTIONS = {
    "IF": Function("IF(condition, value if true, value if false)", 3, 3),
    "AND": Function("AND(condition, condition, …)", 1, None),
    "OR": Function("OR(condition, condition, …)", 1, None),
    "NOT": Function("NOT(condition)", 1, 1),
    "ISMISSING": Function("ISMISSING(column)", 1, 1),
    **{name: Function(f"{name}(number)", 1, 1) for name in ("LN", "LOG10", "EXP", "SQRT", "ABS")},
    "ROUND": Function("ROUND(number, decimals)", 1, 2),
    **{name: Function(f"{name}(number, number, …)", 1, None) for name in ("MIN", "MAX", "SUM", "MEAN")},
}


def _rounded(values: Floats, decimals: Floats | float = 0.0) -> Floats:
    """A half goes away from zero, as in a spreadsheet, also where binary has stored it a little short."""
    scale = 10.0 ** np.trunc(decimals)
    sizes = np.abs(values) * scale
    return np.asarray(
        np.where(sizes < 1e12, np.sign(values) * np.floor(sizes * (1 + 1e-15) + 0.5), np.rint(values * scale)) / scale
    )


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": np.power,
    "LN": np.log,
    "LOG10": np.log10,
    "EXP": np.exp,
    "SQRT": np.sqrt,
    "ABS": np.abs,
    "ROUND": _rounded,
    "MIN": lambda *each: reduce(np.minimum, each),
    "MAX": lambda *each: reduce(np.maximum, each),
    "SUM": lambda *each: sum(each),
    "MEAN": lambda *each: sum(each) / len(each),
}
_LOGIC: dict[str, Callable[..., Any]] = {
    "AND": lambda *each: reduce(np.logical_and, each),
    "OR": lambda *each: reduce(np.logical_or, each),
    "NOT": np.logical_not,
}
_OF_DATES = {
    ("-", "date", "date"): "number",
    ("-", "date", "number"): "date",
    ("+", "date", "number"): "date",
    ("+", "number", "date"): "date",
}
_OF_SIGNS = dict(
    zip(COMPARISONS, (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge), strict=True)
)


@dataclass(frozen=True, eq=False)
class _Value:
    kind: Literal["number", "truth", "date", "text"]
    data: Floats  # one for each row, or one for all; days for a date, codes for text, NaN where missing
    node: Node
    levels: tuple[str, ...] = ()
    codes: dict[str, float] = field(default_factory=dict)  # the numbers behind value labels


def calculate(tree: Node, table: Table, name: str) -> tuple[Column, list[str]]:
    """The new column, and what the user should know about it."""
    calculation = _Calculation(table)
    with np.errstate(all="ignore"):
        found = calculation.value(tree)
    data, notes = np.broadcast_to(found.data, len(table)), calculation.notes
    lacks_input = np.any([table.column(each.text).missing() for each in tree.columns()], axis=0)
    if failed := int(np.count_nonzero(np.isnan(data) & ~lacks_input)):
        rows = counted(failed, "row")
        notes.append(f"The formula for {quoted(name)} has no result in {rows}, as after dividing by zero.")
    if found.kind == "number":
        return NumberColumn(name, without_noise(data)), notes
    if found.kind == "date":
        days = np.where((data >= _FIRST_DAY) & (data < _LAST_DAY), data, np.nan)
        return DateColumn(name, np.rint(days * _DAY).astype("datetime64[s]")), notes
    column = TextColumn(name, np.nan_to_num(data, nan=-1).astype(np.int32), found.levels or ("no", "yes"))
    return column if found.kind == "truth" else as_categories(recoded(column, column.levels)), notes


class _Calculation:
    def __init__(self, table: Table) -> None:
        self._table = table
        self.notes: list[str] = []

    def value(self, node: Node) -> _Value:
        checkpoint()
        if node.kind == "number":
            return _Value("number", _finite(np.array([float(node.text)])), node)
        if node.kind == "text":
            level = node.text.strip()
            return _Value("text", np.array([0.0 if level else np.nan]), node, (level,))
        if node.kind == "column":
            return self._column(node)
        _check_call(node)
        name, parts = node.text, [self.value(part) for part in node.parts]
        if name == "IF":
            return _choose(node, *parts)
        if name == "ISMISSING":
            return _Value("truth", np.isnan(parts[0].data).astype(float), node)
        if name in COMPARISONS:
            return _Value("truth", _where_known(self._compare(node, *parts), parts), node)
        if name in _LOGIC:
            return _Value("truth", _where_known(_LOGIC[name](*(_truth(each) == 1 for each in parts)), parts), node)
        kinds = [each.kind for each in parts]
        of_dates = _OF_DATES.get((name, kinds[0], kinds[-1])) or (
            name in ("MIN", "MAX") and set(kinds) == {"date"} and "date"
        )
        data = _ARITHMETIC[name](*(each.data if of_dates else _number(each) for each in parts))
        return _Value("date" if of_dates == "date" else "number", _where_known(_finite(data), parts), node)

    def _column(self, node: Node) -> _Value:
        try:
            column = self._table.column(node.text)
        except InputError as error:
            raise FormulaError(str(error).removesuffix("."), node.place) from None
        if isinstance(column, NumberColumn):
            return _Value("number", column.values, node)
        if isinstance(column, DateColumn):
            return _Value("date", (column.values - np.datetime64(0, "s")) / np.timedelta64(1, "D"), node)
        return _Value(
            "text", np.where(column.codes < 0, np.nan, column.codes), node, column.levels, dict(column.numbers)
        )

    def _compare(self, node: Node, first: _Value, second: _Value) -> Any:
        sign = _OF_SIGNS[node.text]
        if "date" in (first.kind, second.kind):
            return sign(_days(first), _days(second))
        if "text" not in (first.kind, second.kind):
            return sign(
                np.where(np.isclose(first.data, second.data, _SAME_TO, 0), second.data, first.data), second.data
            )
        if node.text not in ("=", "<>"):
            raise FormulaError(
                "Categories cannot be above or below a value. Read the column as numbers first", node.place
            )
        first, second = sorted((first, second), key=lambda each: each.kind != "text" or each.node.kind == "text")
        if first.kind != "text" or (second.kind != "text" and second.node.kind != "number"):
            raise FormulaError(
                "Categories can be compared only with a level, and numbers only with numbers", node.place
            )
        wanted: list[str | float] = [*second.levels] or [float(second.data[0])]
        places = [_place_of(each, first) for each in wanted]
        if places == [-1] and second.node.kind in ("text", "number"):
            levels = listed([quoted(level) for level in first.levels])
            self.notes.append(f"A formula looks for {quoted(second.node.text)} among {levels}, and does not find it.")
        return sign(first.data, np.take(places, np.nan_to_num(second.data).astype(int) if second.levels else [0]))


def _place_of(wanted: str | float, among: _Value) -> int:
    place = find_level(wanted, among.levels)
    coded = (at for at, level in enumerate(among.levels) if among.codes.get(level) == wanted)
    return next(coded, -1) if place is None else place


def _check_call(node: Node) -> None:
    if node.text in _ARITHMETIC.keys() - FUNCTIONS.keys() or node.text in COMPARISONS:
        return
    if node.text not in FUNCTIONS:
        hint = "Use LN or LOG10" if node.text == "LOG" else f"There are {listed(list(FUNCTIONS), most=len(FUNCTIONS))}"
        raise FormulaError(f"There is no function {quoted(node.text)}. {hint}", node.place)
    usage, fewest, most = FUNCTIONS[node.text]
    if not fewest <= len(node.parts) <= (most or len(node.parts)):
        raise FormulaError(f"Write it as {usage}", node.place)


def _choose(node: Node, condition: _Value, yes: _Value, no: _Value) -> _Value:
    """Only the chosen value need be known. An empty text, "", is a missing value of any kind."""
    kinds = {each.kind for each in (yes, no) if each.levels != ("",)} or {yes.kind}
    if len(kinds) > 1 and kinds != {"number", "truth"}:
        raise FormulaError(
            f"IF cannot give {_KIND_WORDS[yes.kind]} in some rows and {_KIND_WORDS[no.kind]} in others", node.place
        )
    kind = "number" if len(kinds) > 1 else kinds.pop()
    others = no.data + len(yes.levels) if kind == "text" else no.data
    data = _where_known(np.where(_truth(condition) == 1, yes.data, others), [condition])
    return _Value(kind, data, node, (*yes.levels, *no.levels) if kind == "text" else ())


def without_noise(values: Floats) -> Floats:
    """A result such as 0.7 − 0.4 becomes the 0.3 that it stands for, so that equal results are equal."""
    with np.errstate(all="ignore"):
        scales = 10 ** np.clip(8 - np.floor(np.log10(np.abs(values))), 0, 22)
        rounded = np.rint(values * scales) / scales
        return (
            np.where(np.abs(rounded - values) <= np.minimum(1e-12 * np.abs(values), 1e-3 / scales), rounded, values)
            + 0.0
        )


def _finite(data: Floats) -> Floats:
    return np.where(np.isfinite(data), data, np.nan)


def _where_known(data: Any, parts: list[_Value]) -> Floats:
    return np.where(reduce(np.logical_or, (np.isnan(each.data) for each in parts)), np.nan, data)


def _wrong_kind(value: _Value, wanted: str) -> FormulaError:
    subject = "This" if value.node.kind == "call" else quoted(value.node.text)
    return FormulaError(f"{subject} is {_KIND_WORDS[value.kind]}, where {wanted} is needed", value.node.place)


def _number(value: _Value) -> Floats:
    if value.kind not in ("number", "truth"):
        raise _wrong_kind(value, "a number")
    return value.data


def _truth(value: _Value) -> Floats:
    """A column of 0 and 1 is a condition too. Other numbers are not: where 2 means no, it would count as yes."""
    if value.kind == "truth" or (value.kind == "number" and (np.isin(value.data, (0, 1)) | np.isnan(value.data)).all()):
        return value.data
    raise _wrong_kind(value, "a comparison such as x = 1")


def _days(value: _Value) -> Floats:
    if value.kind == "date":
        return value.data
    try:
        if value.node.kind == "text" and len(value.levels[0]) >= len("2024-12-31"):
            return np.array([(np.datetime64(value.levels[0], "s") - np.datetime64(0, "s")) / np.timedelta64(1, "D")])
    except ValueError:
        pass
    raise _wrong_kind(value, 'a date such as "2024-12-31"')
