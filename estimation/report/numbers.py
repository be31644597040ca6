"""Numbers as people read them: enough digits at any scale, and never a zero for something that is not."""

import math

MINUS = "−"


def number(value: float, decimals: int = 3, significant: int = 2) -> str:
    """`decimals` places, and more where that would leave fewer than `significant` digits."""
    if math.isnan(value):
        return ""
    size = abs(value)
    if math.isinf(size):
        text = "∞"
    elif size == 0:
        text = f"{0:.{decimals}f}"
    elif not 1e-5 <= size < 1e9:
        text = f"{size:.2e}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    else:
        magnitude = math.floor(math.log10(size))
        places = max(min(decimals, 5 - magnitude), significant - 1 - magnitude, 0)
        text = f"{size:,.{places}f}" if size >= 1e4 else f"{size:.{places}f}"
    return MINUS + text if value < 0 else text


def short(value: float) -> str:
    """A value in the data's own units: four digits, without needless zeros."""
    text = f"{value:,.0f}".replace("-", MINUS) if 1e9 <= abs(value) < 1e16 else number(value, 0, 4)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def p_value(p: float) -> str:
    return "" if math.isnan(p) else "< 0.001" if p < 0.001 else "> 0.999" if 0.9995 <= p < 1 else f"{p:.3f}"


def p_phrase(p: float) -> str:
    text = p_value(p)
    return f"p {text}" if text[:1] in "<>" else f"p = {text}"


def percent(share: float, decimals: int = 1) -> str:
    """Never 0% or 100% unless it is so."""
    if math.isnan(share):
        return ""
    if 0 < share < 1e-7:
        return "< 0.00001%"
    if 0.999 < share < 1:
        return "> 99.999%" if share > 0.99999 else f"{100 * share:.{math.ceil(-math.log10(1 - share)) - 2}f}%"
    return number(100 * share, decimals, 2 if abs(share) < 0.01 else 1) + "%"


def level(confidence: float) -> str:
    return f"{100 * confidence:.6g}%"


def ratio_decimals(*ratios: float) -> int:
    """Two places, or as many as it takes to tell these ratios from 1 and so from each other."""
    gap = max((abs(ratio - 1) for ratio in ratios if not math.isnan(ratio)), default=1)
    if gap >= 0.02 or gap == 0:
        # An interval that ends at 0.996 must not seem to reach 1.
        return 3 if any(0.0005 <= abs(ratio - 1) < 0.005 for ratio in ratios[1:]) else 2
    return min(1 - math.floor(math.log10(gap)), 15)


def ratio(value: float, decimals: int = 2) -> str:
    if value == 0:
        return "0"
    return f"{value:.{decimals}f}" if decimals > 3 and math.isfinite(value) else number(value, decimals)


def span(low: str, high: str) -> str:
    return f"{low or '?'} to {high or '?'}" if low or high else ""


def signed(value: float) -> str:
    return ("+" if value > 0 else "") + number(value, 1)


def points(difference: float) -> str:
    """A difference of probabilities in percentage points."""
    return signed(round(100 * difference, 10) + 0.0)
