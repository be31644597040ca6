"""Dates as SPSS, Stata and SAS store them: numbers whose display format says what they count, and from when."""

import re

import numpy as np

from estimation.data.reading.types.dates import Dates
from estimation.values import Floats

_SAS_DAYS = "date|ddmmyy|mmddyy|yymmdd|yymm|mmyy|monyy|yymon|yyq|weekdat|worddat|julian|[ebi]s?8601da|nldate(?!m)"
# The first pattern that fits the format gives the origin, the unit, and how many of that unit the number 1 is.
_CLOCKS = {
    "SPSS": [("(a|e|j|s)?date|qyr|moyr|wkyr|ymdhms", "1582-10-14", "s", 1)],
    "Stata": [
        ("%-?t[cC]", "1960", "ms", 1),
        (r"%-?t?d", "1960", "D", 1),
        ("%-?tw", "1960", "W", 1),
        ("%-?tm", "1960", "M", 1),
        ("%-?tq", "1960", "M", 3),
        ("%-?th", "1960", "M", 6),
    ],
    "SAS": [("datetime|dateampm|dtdate|mdyampm|[ebi]s?8601d[tnz]|nldatm", "1960", "s", 1), (_SAS_DAYS, "1960", "D", 1)],
}
_DURATIONS = {"SPSS": "[dm]?time", "SAS": "time|hhmm|mmss|tod|[ebi]s?8601tm"}
_FIRST, _LAST = np.datetime64("0001-01-01", "s"), np.datetime64("9999-12-31T23:59:59")
_MOST = {"ms": 1e15, "s": 1e12, "D": 1e7, "W": 1e6, "M": 1e6}  # past any year that can be written, short of overflow


def is_duration(package: str, display: str) -> bool:
    """Such a number is in seconds."""
    return bool(package in _DURATIONS and re.match(_DURATIONS[package], display, re.I))


def stored_dates(numbers: Floats, package: str, display: str) -> Dates | None:
    """None unless the format is a date's. A period gives its first day, and a year past 9999 no date."""
    clock = next((each for each in _CLOCKS[package] if re.match(each[0], display, re.I)), None)
    if clock is None:
        return None
    _, origin, unit, size = clock
    known = np.abs(numbers) < _MOST[unit]
    counts = np.floor(np.where(known, numbers, 0) + (1e-3 if unit == "s" else 0)).astype(np.int64) * size
    if unit == "W":  # Stata starts its 52 weeks anew each year
        moments = (np.datetime64(origin, "Y") + counts // 52).astype("datetime64[D]") + 7 * (counts % 52)
    else:
        moments = np.array(origin, f"datetime64[{unit}]") + counts
    dates = moments.astype("datetime64[s]")
    return np.where(known & (dates >= _FIRST) & (dates <= _LAST), dates, np.datetime64("NaT", "s"))
