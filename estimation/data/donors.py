"""Imputed cells that are remembered with the data, so that they are neither drawn twice nor lost with a release."""

from collections.abc import Callable
from dataclasses import dataclass, field

from estimation.values import Codes, Floats

_MOST_RECENT = 10


@dataclass(frozen=True, eq=False)
class Donors:
    """An imputed cell is known by the row whose value it takes."""

    rows: Codes  # imputation, gap; the gaps of one column after those of another
    traces: Floats  # column, statistic, imputation, sweep


@dataclass(eq=False)
class DonorStore:
    """By a digest of all that the imputations depend on."""

    saved: dict[str, Donors] = field(default_factory=dict)  # those that came with a project
    _recent: dict[str, Donors] = field(default_factory=dict)

    def get(self, key: str, draw: Callable[[], Donors]) -> Donors:
        found = self.saved.get(key) or self._recent.get(key) or draw()
        others = [each for each in list(self._recent.items()) if each[0] != key]
        self._recent = dict([*others[1 - _MOST_RECENT :], (key, found)])
        return found
