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


class InputError(Exception):
    """The data or a choice cannot be used. The message names the cause and is shown as it is."""

    def __init__(self, message: str, remedies: Sequence[Remedy] = ()) -> None:
        super().__init__(message)
        self.remedies = tuple(remedies)


class ImportOptionsError(InputError):
    """A file cannot be read as it stands, but another import option may read it."""


def quoted(name: object) -> str:
    return f"“{name}”"


def listed(items: Sequence[str], most: int = 6) -> str:
    """The items as a phrase: “a, b and c”, or “a, b and 7 more” past `most`."""
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: float, noun: str, plural: str | None = None) -> str:
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"
