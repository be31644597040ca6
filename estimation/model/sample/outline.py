"""What may be said of a sample without its rows."""

from collections.abc import Mapping
from typing import Protocol


class Outline(Protocol):
    @property
    def outcome(self) -> str: ...
    @property
    def event(self) -> str | None:
        """None when the outcome counts events out of trials."""

    @property
    def event_choices(self) -> tuple[str, ...]: ...
    @property
    def trials(self) -> str | None: ...
    @property
    def rows_offered(self) -> int:
        """After any filter, and before rows with missing values are left out."""

    @property
    def rows_used(self) -> int: ...
    @property
    def is_filtered(self) -> bool: ...
    @property
    def is_counted(self) -> bool:
        """Whether a row stands for several observations."""

    @property
    def observations(self) -> int: ...
    @property
    def events(self) -> int: ...
    @property
    def flags(self) -> frozenset[str]:
        """The numeric predictors that hold only 0 and 1."""

    @property
    def typical(self) -> Mapping[str, float]:
        """The median of each number; the code of the commonest level of each factor."""

    @property
    def main(self) -> str | None:
        """The starred predictor, or a lone one."""

    @property
    def is_randomised(self) -> bool: ...

    @property
    def is_selected(self) -> bool:
        """Whether the data chose the terms."""

    def title(self, name: str) -> str:
        """A column's label, or else its name."""

    def landmarks(self, name: str) -> list[float]:
        """A few values that stand for a predictor: its levels, with the reference first, or its quartiles."""
