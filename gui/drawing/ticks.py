"""The numbers along an axis."""

from collections.abc import Callable, Sequence

import numpy as np

from estimation.report.numbers import MINUS, short

WIDEST_POWER = 6  # intervals that reach past a million run off the edge
Ticks = list[tuple[float, str]]


def log_ticks(low: float, high: float) -> Ticks:
    """Round values between two powers of ten."""
    if high - low < 0.7:
        step = 10 ** np.floor(np.log10(10**high - 10**low) - 0.3)
        step *= next(size for size in (1, 2, 5) if (10**high - 10**low) / (size * step) <= 8)
        values = np.arange(np.ceil(10**low / step), 10**high / step + 1e-9) * step
        return [(float(np.log10(value)), f"{value:.12g}") for value in values]
    leads = (1, 2, 5) if high - low < 3 else (1,)
    powers = range(-WIDEST_POWER, WIDEST_POWER + 1, 1 if high - low < 7 else 2)
    return [
        (power + float(np.log10(lead)), short(lead * 10.0**power).replace(".00e", "e"))
        for power in powers
        for lead in leads
    ]


def apart(ticks: Sequence[tuple[float, str]], scale: float, size: Callable[[str], float]) -> Ticks:
    """From zero outwards, those that run into no other. `scale` is the length of one unit, and `size` of a text."""
    kept: Ticks = []
    for place, text in sorted(ticks, key=lambda tick: abs(tick[0])):
        if all(abs(place - at) * scale > (size(f"{text} ") + size(f"{other} ")) / 2 for at, other in kept):
            kept.append((place, text))
    return kept


def tick_texts(values: Sequence[float], spacing: float, suffix: str) -> list[str]:
    places = max(0, -int(np.floor(np.log10(spacing) + 1e-9))) if spacing else 0
    if abs(spacing * 10**places - round(spacing * 10**places)) > 1e-6:
        places += 1
    largest = max(map(abs, values), default=0)
    digits = max(int(np.log10(max(largest / spacing, 1))) + 2, 2) if spacing else 3
    plain, grouping = 1e-4 <= largest < 1e7, "," if largest >= 1e4 else ""
    texts = (
        f"{value + 0.0:{grouping}.{places}f}" if plain else f"{value:.{digits}g}"
        for value in np.round(np.divide(values, spacing), 6) * spacing
    )
    return [(MINUS + text[1:] if text[0] == "-" else text) + suffix for text in texts]
