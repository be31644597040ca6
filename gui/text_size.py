"""The size of all text, which the user can change and which is kept for the next time."""

from functools import cache

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

_SCALES = (0.85, 1.0, 1.15, 1.3, 1.5, 1.75, 2.0)
_USUAL, _KEY = _SCALES.index(1.0), "text size"


@cache
def _system_size() -> float:
    return QApplication.font().pointSizeF()


def change_text_size(steps: int | None) -> bool:
    """By so many steps from the size that is kept, or with None back to the system's. Returns whether it changed."""
    kept = str(QSettings().value(_KEY))
    place = _USUAL if steps is None else (int(kept) if kept.isdecimal() else _USUAL) + steps
    place = min(max(place, 0), len(_SCALES) - 1)
    font, size = QApplication.font(), _system_size() * _SCALES[place]
    if font.pointSizeF() == size:
        return False
    QSettings().setValue(_KEY, place)
    font.setPointSizeF(size)
    QApplication.setFont(font)
    return True
