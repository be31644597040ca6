"""The apostrophe that keeps a spreadsheet from taking text for a formula: put on in saving, taken off in reading."""

import re
from collections.abc import Sequence

# Text that already has apostrophes gets one more, so that no two texts become the same.
_FORMULA = re.compile(r"(?!['\s]*-[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?\Z)['\s]*[=+\-@]")


def inert(text: str) -> str:
    """The text so that a spreadsheet does not take it for a formula."""
    return "'" + text if _FORMULA.match(text) else text


def restored(texts: Sequence[str]) -> list[str]:
    """Undo `inert` for a column's texts, or a header's. One bare formula shows that they never went through it."""
    plain = [text.removeprefix("'") if _FORMULA.match(text) else text for text in texts]
    return plain if list(map(inert, plain)) == list(texts) else list(texts)
