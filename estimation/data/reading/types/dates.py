"""Dates: ISO spellings are recognised, and any other is read only in a format that the user picks."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from estimation.data.reading import arrays
from estimation.data.reading.arrays import Texts
from estimation.data.reading.types.numbers import parse_numbers
from estimation.errors import InputError
from estimation.phrases import quoted

Dates = NDArray[np.datetime64]

SERIAL = "serial"
DATE_FORMATS: dict[str, str] = {
    "31/01/2024": "%d/%m/%Y",
    "01/31/2024": "%m/%d/%Y",
    "31.01.2024": "%d.%m.%Y",
    "31-01-2024": "%d-%m-%Y",
    "01-31-2024": "%m-%d-%Y",
    "31/01/24": "%d/%m/%y",
    "01/31/24": "%m/%d/%y",
    "31.01.24": "%d.%m.%y",
    "2024-01-31": "%Y-%m-%d",
    "2024/01/31": "%Y/%m/%d",
    "20240131": "%Y%m%d",
    "31 Jan 2024": "%d %b %Y",
    "31-Jan-2024": "%d-%b-%Y",
    "31-Jan-24": "%d-%b-%y",
    "Jan 31, 2024": "%b %d, %Y",
    "45322 (a spreadsheet's count of days)": SERIAL,
}

ISO_DATE = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?: ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?))?)?"
ZONE_OFFSET = r":\d\d(?:\.\d+)? ?[-+]\d"
OTHER_DATE = r"(?:\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}|\d{4}[/.]\d\d?[/.]\d\d?|\d\d?[- ][A-Za-z]{3}[- ]\d{2,4})"

_SERIAL_OF_1970 = 25_569
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: str(n) for n, name in enumerate(_MONTH_NAMES.split(), 1) for end in (3, 4, None)}
_CLOCK = re.compile(r"[T ](\d\d?):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)? ?([ap]m)?$", re.IGNORECASE)


def no_dates(count: int) -> Dates:
    return np.full(count, np.datetime64("NaT", "s"))


def parse_dates(texts: Sequence[str], date_format: str) -> Dates:
    """The date that each text spells in the format, with its time of day if one follows; or NaT."""
    if date_format == SERIAL:
        days = parse_numbers(texts, ".")
        # Spreadsheets count a 29 February 1900 that never was, so they disagree about earlier days.
        days[(days < 61) | (days >= 2_958_466)] = np.nan
        return np.round((days - _SERIAL_OF_1970) * 86_400).astype("datetime64[s]")
    dates = no_dates(len(texts))
    for span in arrays.spans(len(texts), 5_000):
        days_only, seconds = zip(*map(_split_clock, texts[span]), strict=True)
        if "%b" in date_format:  # by number, so that the result does not depend on the system's language
            days_only = tuple(re.sub("[A-Za-z]+", _month_number, text) for text in days_only)
        try:
            midnights = _to_dates(days_only, date_format.replace("%b", "%m"))
        except (ValueError, re.error) as error:
            raise InputError(f"{quoted(date_format)} is not a date format.") from error
        dates[span] = midnights + np.array(seconds, "timedelta64[s]")
    return dates


def read_iso_dates(texts: Texts) -> Dates:
    """The moment that each text spells in ISO form, in UTC if it names a zone; or NaT."""
    dates = no_dates(len(texts))
    shaped = arrays.matches(texts, f"^{ISO_DATE}$")
    candidates = arrays.pick(texts, shaped)
    for kind in (pa.timestamp("s"), pa.timestamp("us"), pa.timestamp("us", "UTC")):
        try:
            candidates[:1].cast(kind)  # failing on every text takes long
            ticks = arrays.to_numpy(candidates.cast(kind).view(pa.int64()))
        except pa.ArrowInvalid:
            continue
        dates[shaped] = ticks.view(f"datetime64[{kind.unit}]")
        return dates
    places = np.flatnonzero(shaped)
    for span in arrays.spans(len(places), 5_000):
        dates[places[span]] = _to_dates([t.removesuffix("UTC") for t in candidates[span].to_pylist()], "ISO8601")
    return dates


def _split_clock(text: str) -> tuple[str, int]:
    text = text.strip(arrays.PADDING)
    clock = _CLOCK.search(text)
    if clock is None or int(clock[1]) > (12 if clock[4] else 23):
        return text, 0
    hour = int(clock[1])
    if clock[4]:
        hour = hour % 12 + (12 if clock[4].lower() == "pm" else 0)
    return text[: clock.start()], 3600 * hour + 60 * int(clock[2]) + int(clock[3] or 0)


def _month_number(word: re.Match[str]) -> str:
    return _MONTHS.get(word[0].lower(), word[0])


def _to_dates(texts: Sequence[str], date_format: str) -> Dates:
    import pandas as pd

    # pandas reads "now" and "today" as the present moment, whatever the format.
    datable = ["" if text.isalpha() else text for text in texts]
    moments = pd.to_datetime(datable, format=date_format, errors="coerce", utc=True)
    return moments.tz_localize(None).to_numpy().astype("datetime64[s]")
