"""What LogitLab tells the user when something needs attention."""

from collections.abc import Sequence
from dataclasses import dataclass

from estimation.values import Choice


@dataclass(frozen=True)
class Remedy:
    """One click that settles a problem: the button's text, and the step or model that it applies."""

    label: str
    change: Choice


@dataclass(frozen=True)
class Notice:
    """A plain sentence shown beside results that are still valid."""

    text: str
    remedies: tuple[Remedy, ...] = ()
    advice: str = ""  # to the user: it follows the text in the window, and is left out of reports

    @property
    def on_screen(self) -> str:
        return f"{self.text} {self.advice}".strip()


class Concern(Notice):
    """A notice that calls for a decision, where others only inform."""


class InputError(Exception):
    """The data or a choice cannot be used. The message names the cause and is shown as it is."""

    def __init__(self, message: str, remedies: Sequence[Remedy] = ()) -> None:
        super().__init__(message)
        self.remedies = tuple(remedies)


class ImportOptionsError(InputError):
    """A file cannot be read as it stands, but another import option may read it."""
