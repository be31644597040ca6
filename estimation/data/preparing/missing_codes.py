"""Numbers such as 999 that stand for no answer, told from real values by how far they lie from the rest."""

import re

import numpy as np

from estimation.data.table import NumberColumn, spell_number
from estimation.values import Floats, Indices

_CODE = re.compile(r"9+|9+[5-8]|9+\.9+|99+0|66+|77+|88+")
_LESSER_CODE = re.compile(r"[678]")  # only ever beside a 9
_TAIL_ROWS = 20
# Under an exponential tail, real values lie so far out with a chance of e to the minus this.
_SURPRISE = 6


def missing_codes(column: NumberColumn) -> tuple[float, ...]:
    """The values at either end of the column that are written like codes, and stand apart."""
    ends = np.array(column.extent)
    if np.isnan(ends).any():
        ends = np.array([np.fmin.reduce(column.values, initial=np.nan), np.fmax.reduce(column.values, initial=np.nan)])
    low, high = ends.tolist()
    if not (_is_code(high) or _is_negative_code(low)):
        return ()
    values, counts = np.unique(column.values[~column.missing()], return_counts=True)
    below = _run([_is_negative_code(each) for each in values[:9].tolist()])
    if not _only_negatives(values, below):
        below = _isolated(-values[::-1], counts[::-1], below)
    tops = values[:-10:-1].tolist()
    run = _run([_is_code(each) or bool(_LESSER_CODE.fullmatch(spell_number(each))) for each in tops])
    above = _isolated(values[below:], counts[below:], run) if _is_code(high) else 0
    return (*values[:below].tolist(), *values[len(values) - above :].tolist())


def _is_code(value: float) -> bool:
    return bool(_CODE.fullmatch(spell_number(value)))


def _is_negative_code(value: float) -> bool:
    return value in range(-9, 0) or _is_code(-value)


def _run(flags: list[bool]) -> int:
    return [*flags, False].index(False)


def _only_negatives(values: Floats, count: int) -> bool:
    """Whether the lowest `count` values are all that is below zero, and do not lead on to the others."""
    rest = values[count:]
    return bool(count and len(rest) > 2 and rest[0] >= 0 and rest[0] - values[count - 1] >= 2 * np.diff(rest[:6]).min())


def _isolated(values: Floats, counts: Indices, most: int) -> int:
    """How many of the highest values, up to `most`, lie beyond a gap that the tail of the others does not explain."""
    for taken in range(min(most, len(values) - 2), 0, -1):
        rest = values[:-taken]
        tail = np.repeat(rest[-_TAIL_ROWS:], np.minimum(counts[:-taken][-_TAIL_ROWS:], _TAIL_ROWS).astype(int))
        tail = tail[-_TAIL_ROWS:]
        step = float(np.median(np.diff(rest[-4:])))
        scale = max(float(tail.mean() - tail[0]), step / 2)
        if counts[-taken:].sum() * (values[-taken] - rest[-1] - step) >= _SURPRISE * scale:
            return taken
    return 0
