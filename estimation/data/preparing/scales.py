"""A score from several items, and how well they agree."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from estimation.data.levels import as_categories
from estimation.data.preparing.changes import as_numbers
from estimation.data.preparing.formulas import without_noise
from estimation.data.preparing.steps import Scale
from estimation.data.table import NumberColumn, Table, spell_number
from estimation.errors import InputError
from estimation.phrases import counted, listed, quoted
from estimation.values import Floats


@dataclass(frozen=True, eq=False)
class Scored:
    column: NumberColumn
    alpha: float  # Cronbach's, from the rows that answer every item; NaN if they cannot give it
    complete_rows: int
    contrary: tuple[str, ...]  # items that fall as the sum of the others rises

    def agreement(self, name: str) -> str:
        rows = counted(self.complete_rows, "row")
        if np.isnan(self.alpha):
            return f"Cronbach’s alpha of {name} cannot be found from the {rows} with every item."
        alpha = f"{self.alpha:.2f}".replace("-", "−")
        text = f"Cronbach’s alpha of {name} is {alpha}, in the {rows} with every item."
        if self.contrary:
            text += (
                f" Check the direction of {listed([quoted(each) for each in self.contrary])}, against the other items."
            )
        return text


def _item(table: Table, name: str, strict: bool) -> NumberColumn:
    column = table.column(name)
    if isinstance(column, NumberColumn):
        return column
    numbers = as_numbers(as_categories(column), ".")
    if strict and numbers.stray is not None and numbers.stray.levels:
        raise InputError(
            f"{quoted(column.name)} has answers that are not numbers: "
            f"{listed([quoted(each) for each in numbers.stray.levels])}. "
            "Rename them to numbers or, if they are no answers, treat them as missing."
        )
    return numbers


def with_ends(table: Table, step: Scale) -> Scale:
    """The step with the lowest and highest answer written in, where a reversal needs them."""
    if step.ends or not step.reversed:
        return step
    answers = np.concatenate([_item(table, name, True).values for name in step.items])
    return replace(step, ends=(float(np.fmin.reduce(answers)), float(np.fmax.reduce(answers))))


def score(table: Table, step: Scale, strict: bool = True) -> Scored:
    """Unless `strict`, an impossible answer is missing."""
    items = [_item(table, name, strict) for name in step.items]
    names, least = [each.name for each in items], step.least or len(items)
    turned = {table.column(name).name for name in step.reversed}
    if len(set(names)) < max(len(names), 2):
        raise InputError("A scale needs at least two items, each named once.")
    if least > len(items) or not turned <= set(names):
        raise InputError("The reversed items, and the least number answered, must be among the scale’s items.")
    answers = np.array([each.values for each in items])
    if ends := with_ends(table, step).ends:
        for item, values in zip(items, answers, strict=True):
            outside = np.flatnonzero((values < min(ends)) | (values > max(ends)))
            if strict and len(outside):
                span = " to ".join(spell_number(float(end)) for end in ends)
                raise InputError(f"{quoted(item.name)} has answers outside {span}: {table.cite(item, outside)}.")
            values[outside] = np.nan
            if item.name in turned:
                np.subtract(sum(ends), values, out=values)
    answered = np.count_nonzero(~np.isnan(answers), axis=0)
    totals = np.nansum(answers, axis=0) * (len(items) if step.score == "sum" else 1) / np.maximum(answered, 1)
    complete = answers[:, answered == len(items)]
    alpha, against = _agreement(complete)
    contrary = tuple(names[place] for place in against)
    return Scored(
        NumberColumn(step.into, np.where(answered >= least, without_noise(totals), np.nan)),
        alpha,
        complete.shape[1],
        contrary,
    )


def _agreement(answers: Floats) -> tuple[float, list[int]]:
    """Alpha, and the items that the first principal component sets against the rest, where chance does not."""
    count, rows = answers.shape
    if rows < 3 or (covariance := np.cov(answers)).sum() <= 1e-9 * np.trace(covariance):
        return np.nan, []
    alpha = count / (count - 1) * (1 - np.trace(covariance) / covariance.sum())
    sizes = np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), 1))
    correlations = covariance / np.outer(sizes, sizes)
    loadings = np.linalg.eigh(correlations)[1][:, -1]
    is_main = loadings * (np.sign(loadings).sum() or loadings[0] or 1) > 0
    with_main = correlations[:, is_main].sum(axis=1) / np.sqrt(max(correlations[np.ix_(is_main, is_main)].sum(), 1e-9))
    return float(alpha), np.flatnonzero(~is_main & (with_main < -2 / np.sqrt(rows))).tolist()
