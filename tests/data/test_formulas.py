"""Formula columns, against NumPy and against any text at all."""

import random

import numpy as np
import pytest

from estimation.data.preparing.formula_syntax import FormulaError, parse, spelled_name
from estimation.data.preparing.formulas import calculate
from estimation.data.preparing.prepare import prepare, prepare_alike
from estimation.data.preparing.steps import Formula, Rename, Rescale
from estimation.data.table import DateColumn, NumberColumn, Table, TextColumn
from estimation.errors import InputError

NAN = np.nan
A, B = np.array([1.5, -2, 0, NAN]), np.array([3.0, 0.5, 0, 7])
TABLE = Table(
    (
        NumberColumn("a", A),
        NumberColumn("b [kg]", B),
        TextColumn("g", np.array([0, 1, -1, 1], np.int32), ("No", "Yes"), numbers={"No": 2.0, "Yes": 1.0}),
        DateColumn("day", np.array(["2024-02-28", "2024-03-01", "NaT", "2023-03-01"], "datetime64[s]")),
    )
)
NAME_OF_B = spelled_name("b [kg]")


def cells(text):
    column, _ = calculate(parse(text), TABLE, "new")
    return [column.cell(row) for row in range(4)]


def random_formula(rng, depth):
    """Its text with no more brackets than it needs, how tightly that binds, and its value by NumPy."""
    if not depth or rng.random() < 0.2:
        text, value = rng.choice([("a", A), (NAME_OF_B, B), ("2", np.full(4, 2.0)), (".25", np.full(4, 0.25))])
        return text, 9, value
    (left, left_binding, x), (right, right_binding, y) = (random_formula(rng, depth - 1) for _ in range(2))
    calls = {"ln": np.log(x), "Sqrt": np.sqrt(x), "ABS": np.abs(x), "exp": np.exp(x), "LOG10": np.log10(x)}
    pairs = {"min": np.minimum(x, y), "MAX": np.maximum(x, y), "sum": x + y, "Mean": (x + y) / 2}
    signs = {"+": (2, x + y), "-": (2, x - y), "*": (3, x * y), "/": (3, x / y), "^": (5, x**y + 0 * (x + y))}
    name = rng.choice([*calls, *pairs, *signs, *signs, "minus"])
    if name in calls or name in pairs:
        text, binding, value = f"{name}({left}{f', {right}' * (name in pairs)})", 9, (calls | pairs)[name]
    elif name == "minus":
        text, binding, value = f"-{left if left_binding >= 4 else f'({left})'}", 4, -x
    else:
        binding, value = signs[name]
        left = left if left_binding >= binding + (name == "^") else f"({left})"
        text = f"{left} {name} {right if right_binding >= binding + (name != '^') else f'({right})'}"
    return text, binding, np.where(np.isfinite(value), value, NAN)


def test_random_formulas_equal_numpy():
    rng = random.Random(1)
    with np.errstate(all="ignore"):
        for _ in range(1500):
            text, _, expected = random_formula(rng, 4)
            np.testing.assert_allclose(calculate(parse(text), TABLE, "")[0].values, expected, rtol=1e-12, err_msg=text)


def test_any_text_gives_a_column_or_a_message_with_its_place():
    rng, made = random.Random(2), 0
    atoms = ["a", "g", "day", NAME_OF_B, "1", "1e999", '"Yes"', '""', '"2024-03-01"', "nope"]
    others = [*"+-*/^=<>(),;[]\"'.\0 é", "<>", "IF(", "AND(", "round(", "MAX(", "ISMISSING(", "__import__("]

    def well_formed(depth):
        if not depth:
            return rng.choice(atoms)
        x, y, z = (well_formed(rng.randrange(depth)) for _ in range(3))
        sign, name = rng.choice(["+", "-", "^", "=", "<>", "<"]), rng.choice(["MIN", "OR", "ROUND"])
        return rng.choice([f"({x} {sign} {y})", f"IF({x} = {y}, {y}, {z})", f"{name}({x}, {y})", f"ISMISSING({x})"])

    for number in range(8000):
        text = well_formed(3) if number % 2 else "".join(rng.choices(atoms + others, k=rng.randint(0, 9)))
        try:
            column, _ = calculate(parse(text), TABLE, "new")
        except FormulaError as error:
            assert 0 <= error.place <= len(text), text
        else:
            made += 1
            assert [column.cell(row) == "" for row in range(4)] == column.missing().tolist(), text
    assert made > 500


@pytest.mark.parametrize(
    "text, expected",
    [
        ('=IF(g = "yes", a, 0)', ["0", "-2", "", ""]),
        ("g = 2", ["yes", "no", "", "no"]),
        ('IF(a > 0, "high", IF(a = 0, "", "low"))', ["high", "low", "", ""]),
        (f"IF(ISMISSING(a), {NAME_OF_B}, a)", ["1.5", "-2", "0", "7"]),
        ('OR(a < 0, NOT(g <> "No"))', ["yes", "yes", "", ""]),
        ('day - MIN(day, day - 2) + (day >= "2024-03-01")', ["2", "3", "", "2"]),
        ("day + 2", ["2024-03-01", "2024-03-03", "", "2023-03-03"]),
        ("ROUND(a) + ROUND(2.675, 2) + ROUND(-2.5)", ["1.68", "-2.32", "-0.32", ""]),
        ("0.1 + 0.2 = 0.3", ["yes"] * 4),
        ("a ^ 0", ["1", "1", "1", ""]),
    ],
)
def test_conditions_levels_and_dates(text, expected):
    assert cells(text) == expected


@pytest.mark.parametrize(
    "text, words, place",
    [
        ("a + dya", "“dya”", 4),
        ("0 < a < 2", "AND", 6),
        ("a * 1,5", "point", 5),
        ("LOG(a)", "LN or LOG10", 0),
        ("2 * (a + 1", "never closed", 4),
        ("a + g", "“g” is text", 4),
        (f"IF({NAME_OF_B}, 1, 0)", "comparison", 3),
        ("(" * 500 + "a" + ")" * 500, "deep", 60),
        ("a+" * 1500 + "a", "deep", 119),
        ("a" * 5000, "4,000", 4000),
    ],
    ids=lambda each: str(each)[:20],
)
def test_an_error_is_named_and_placed(text, words, place):
    with pytest.raises(FormulaError, match=words) as refusal:
        cells(text)
    assert refusal.value.place == place


def test_rows_without_a_result_and_unknown_levels_are_noted():
    table = prepare(TABLE, [Formula("r", f"a / {NAME_OF_B}"), Formula("s", 'g = "Maybe"')])
    assert "no result in 1 row" in table.notes[0] and "“Maybe”" in table.notes[1]


def test_another_file_needs_only_the_columns_that_the_formula_uses():
    steps = [Rename("b [kg]", "b"), Rescale("b", "centred", "mean"), Formula("f", "a * centred + b")]
    other = Table((NumberColumn("a", np.array([2.0])), NumberColumn("b [kg]", np.array([4.0]))))
    assert prepare_alike(other, TABLE, steps, ["f"]).column("f").values == [2 * (4 - B.mean()) + 4]
    with pytest.raises(InputError, match="lacks “a”"):
        prepare_alike(Table(other.columns[1:]), TABLE, steps, ["f"])
