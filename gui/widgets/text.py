"""Fitting text into a width without cutting a word."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

_WORD = re.compile(r"[^\s_/-]*[\s_/-]*")


def cut_short(text: str, metrics: QFontMetrics, width: float) -> str:
    """Whole words and an ellipsis. Only a first word that is too long by itself is cut."""
    if metrics.horizontalAdvance(text) <= width:
        return text
    head = _head(text, metrics, width - metrics.horizontalAdvance("…")).rstrip(" ,:;·–")
    if head or width < 3 * metrics.height():
        return f"{head}…"
    return metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(width))


def shortened(text: str, metrics: QFontMetrics, width: float) -> str:
    """Each part of a name such as “race: black vs white” keeps its start, and the counts in a title stay whole."""
    if metrics.horizontalAdvance(text) <= width:
        return text
    head, dot, counts = text.partition(" · ")
    parts = re.split("(: | vs | × | = )", head)
    room = width - metrics.horizontalAdvance("".join([*parts[1::2], dot, counts]))
    names = sorted(range(0, len(parts), 2), key=lambda at: metrics.horizontalAdvance(parts[at]))
    for done, at in enumerate(names):
        share = room / (len(names) - done)
        if metrics.horizontalAdvance(parts[at]) > share and not _head(parts[at], metrics, share - metrics.height()):
            return _last_resort(text, metrics, width)
        parts[at] = cut_short(parts[at], metrics, share)
        room -= metrics.horizontalAdvance(parts[at])
    return "".join([*parts, dot, counts])


def wrapped(text: str, metrics: QFontMetrics, width: float, most: int) -> list[str]:
    """At most so many lines. Where they cannot hold it all, each part of a name gives up some words."""
    text, width = " ".join(text.split()), max(width, 1)
    if metrics.horizontalAdvance(text) <= width:
        return [text]
    lines: list[str]
    for share in (float("inf"), 0.9, 0.8, 0.7):
        lines, rest = [], shortened(text, metrics, share * most * width)
        while len(lines) < most - 1 and rest and (head := _head(rest, metrics, width)):
            lines.append(head.rstrip())
            rest = rest[len(head) :]
        if metrics.horizontalAdvance(rest) <= width:
            break
    return [*lines, shortened(rest, metrics, width)] if rest else lines or [""]


def _last_resort(text: str, metrics: QFontMetrics, width: float) -> str:
    """Of a comparison the levels stay, as it is they that tell such names apart."""
    if " · " in text or " × " in text or " vs " not in text:
        return cut_short(text, metrics, width)
    return cut_short(text.rpartition(": ")[2], metrics, width)


def _head(text: str, metrics: QFontMetrics, width: float) -> str:
    end = 0
    for word in _WORD.finditer(text):
        if metrics.horizontalAdvance(text[: word.end()].rstrip()) > width:
            break
        end = word.end()
    return text[:end]
