"""The words that stand for no value."""

from collections.abc import Sequence

import pyarrow.compute as pc

from estimation.data.reading import arrays
from estimation.data.reading.arrays import Texts
from estimation.data.reading.types.words import tidy_text
from estimation.values import Flags

_SPREADSHEET_ERRORS = (
    "#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #error! "
    "#nv #wert! #zahl! #bezug! #valeur! #nombre! #nom? #n/d #¡valor! #¡div/0! #valor! #n/b err:502"
)
# In any letter case, in a column of numbers or dates.
NO_NUMBER = frozenset(["", ".", "na", "n/a", "nan", "-nan", "<na>", "nat", "null", "\\n", *_SPREADSHEET_ERRORS.split()])
USUAL_NO_NUMBER = ("", ".", "NA", "N/A", "n/a", "NaN", "nan", "#N/A")
_NO_WORD = arrays.from_strings([".", "#N/A", "\\N"])
_NULL = arrays.from_strings(["null"])
_EMPTY = arrays.from_strings([""])
_NO_NUMBER = arrays.from_strings(sorted(NO_NUMBER))


def means_no_number(texts: Texts) -> Flags:
    return arrays.among(pc.ascii_lower(texts), _NO_NUMBER)


def means_no_word(texts: Texts) -> Flags:
    """The marks that SAS, spreadsheets and databases write for missing, and that nobody gives as an answer."""
    return arrays.among(texts, _NO_WORD)


def says_null(texts: Texts) -> Flags:
    return arrays.among(pc.ascii_lower(texts), _NULL)


def means_nothing(texts: Texts, words: Sequence[str]) -> Flags:
    """Which tidy texts are missing in a column of any type: the empty one and the user's words."""
    return arrays.among(texts, arrays.from_strings(["", *map(tidy_text, words)]) if words else _EMPTY)
