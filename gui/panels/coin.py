"""The coin: its flips, sliders for their number and for the chance of heads, and Flip again."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from estimation.data.dataset import SIMULATED_OUTCOME
from estimation.data.table import NumberColumn
from estimation.phrases import counted
from estimation.project.counts import coin_of, flipped, is_coin
from estimation.project.project import Project
from estimation.project.sources import load_project
from estimation.report.numbers import number
from gui.panel import Panel
from gui.session import Session
from gui.theme import colours, mixed
from gui.widgets.basics import button, column, label, named, row
from gui.widgets.prompts import show_problem
from gui.widgets.scenario_editor import Slider

_FLIPS = np.array(
    [*range(1, 10), *range(10, 50, 5), *range(50, 101, 10), 150, 200, 300, 500, 700, 1000, 2000, 5000, 10_000]
)


class _Discs(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.heads = np.zeros(0, dtype=bool)
        self.setFixedHeight(self.fontMetrics().height() + 8)

    def paintEvent(self, event: QPaintEvent) -> None:
        shades, size = colours(), self.height() - 2
        room = self.width() - self.fontMetrics().horizontalAdvance(f" and {len(self.heads):,} more")
        shown = self.heads[: max(room // (size + 3), 0)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, is_heads in enumerate(shown):
                disc = QRectF(1 + place * (size + 3), 1, size, size)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(shades.accent if is_heads else mixed(shades.paper, shades.ink, 0.14))
                painter.drawEllipse(disc)
                painter.setPen(shades.paper if is_heads else shades.ink)
                painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, "H" if is_heads else "T")
            if rest := len(self.heads) - len(shown):
                painter.setPen(shades.muted)
                after = self.rect().adjusted(len(shown) * (size + 3), 0, 0, 0)
                painter.drawText(after, Qt.AlignmentFlag.AlignVCenter, f" and {rest:,} more")


class CoinBar(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setProperty("role", "side")
        self._coin = (1, 0.5)  # as last asked for; the flips may still be to come
        self.flips = named(Slider(Qt.Orientation.Horizontal), "Number of flips")
        self.chance = named(Slider(Qt.Orientation.Horizontal), "Chance of heads")
        self.flips.setRange(0, len(_FLIPS) - 1)
        self.flips.setPageStep(3)
        self.chance.setRange(1, 99)
        self.flips.valueChanged.connect(lambda place: self._flip(int(_FLIPS[place]), self._coin[1], "flips"))
        self.chance.valueChanged.connect(lambda share: self._flip(self._coin[0], share / 100, "chance"))
        self._count, self._share, self.discs = label(role="heading"), label(role="heading"), _Discs()
        for words in (self._count, self._share):
            words.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 12)
        again = button("Flip again", lambda: self._flip(*self._coin, None))
        controls = row(self._count, (self.flips, 1), self._share, (self.chance, 1), again, spacing=14)
        self.setLayout(column(controls, self.discs, margin=14))

    def refresh(self) -> None:
        if not (is_coin(self.session.analysis) and self.is_new("flips", self.session.project.source)):
            return
        flips, chance = coin_of(self.session.analysis)
        self._count.setText(counted(flips, "flip"))
        self._share.setText(f"True π = {number(chance, 2)}")
        outcome = self.session.project.source.table.column(SIMULATED_OUTCOME)
        assert isinstance(outcome, NumberColumn)
        self.discs.heads = outcome.values == 1
        self.discs.update()
        if not (self.flips.isSliderDown() or self.chance.isSliderDown()):
            self._coin = flips, chance
            with QSignalBlocker(self.flips), QSignalBlocker(self.chance):
                self.flips.setValue(int(np.abs(_FLIPS - flips).argmin()))
                self.chance.setValue(round(100 * chance))

    def _flip(self, flips: int, chance: float, slider: str | None) -> None:
        def use(project: Project) -> None:
            session.continue_with(project, slider)

        self._coin, session = (flips, chance), self.session
        analysis = flipped(session.analysis, flips, chance, is_anew=slider is None)
        session.read(partial(load_project, analysis), use, lambda error: show_problem(self, str(error)))
