"""Names, lists and counts as they stand in a sentence."""

from collections.abc import Sequence


def quoted(name: object) -> str:
    return f"“{name}”"


def listed(items: Sequence[str], most: int = 6) -> str:
    """The items as a phrase: “a, b and c”, or “a, b and 7 more” past `most`."""
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: float, noun: str, plural: str | None = None) -> str:
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
