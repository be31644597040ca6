"""The page of the lessons: it finds what they stand on, and steps or plays the one that is chosen."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent

from estimation.phrases import capitalised
from estimation.project import stages
from estimation.project.stage import Stage
from estimation.report.event import chance_phrase
from estimation.report.figures import SurfaceFigure
from estimation.report.labels import coefficient_labels
from estimation.values import Floats
from gui.lessons.board import Board, Setting
from gui.lessons.lessons import Climb, Draws, Lesson, Sharpness, TryAPoint
from gui.panel import Panel
from gui.session import Session
from gui.widgets.basics import button, column, holding, named, row, switch, tip, tool
from gui.widgets.fields import Picker
from gui.widgets.veil import Veil

_CLIMBERS = [("Newton", "newton"), ("BFGS", "bfgs"), ("Nelder–Mead", "nelder_mead")]


class Explorer(Panel):
    closed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.board, self._is_ready = Board(session.lessons), False
        self._climb = Climb(self.board, session, self._show_controls)
        first, *rest = (kind(self.board, session, self._show_controls) for kind in (TryAPoint, Sharpness, Draws))
        self._lessons: list[Lesson] = [first, self._climb, *rest]
        self.choice = switch("Lesson", *(each.title for each in self._lessons))
        for place, each in enumerate(self._lessons):
            self.choice.setTabToolTip(place, tip(each.help))
        self.choice.currentChanged.connect(lambda _: session.advance())
        self.climber = Picker("Method of the climb", _CLIMBERS, letters=11)
        self.climber.picked.connect(self._climb.use)
        self.step = button("Step", lambda: self._go_to(self.lesson.place + 1))
        self.play = button("Play", self._play_or_pause)
        self.restart = button("Start again", lambda: self._go_to(0))
        self._controls = holding(row(self.climber, self.step, self.play, self.restart))
        self._timer = QTimer(self)
        self._timer.timeout.connect(lambda: self.lesson.go_to(self.lesson.next_in_play()))
        self.board.terrain.chosen.connect(self._choose)
        self.veil = Veil(self.board)
        back = named(tool("‹ Results", self.closed.emit, help="Back to the three views (Esc)"), "Back to the results")
        top = row(back, self.choice, None, self._controls, spacing=10)
        top.addStrut(self.play.sizeHint().height())
        self.setLayout(column(top, (self.board, 1), margin=14, spacing=8))

    @property
    def lesson(self) -> Lesson:
        return self._lessons[self.choice.currentIndex()]

    def open_at(self, title: str) -> None:
        self.choice.setCurrentIndex([each.title for each in self._lessons].index(title))
        self.show()
        self.board.terrain.setFocus()

    def wanted(self) -> Sequence[Stage[Any]]:
        return [*self._needs(), stages.PREDICTIONS, stages.TRUTH]

    def refresh(self) -> None:
        session = self.session
        results = [session.result(stage) for stage in self.wanted()]
        waiting = next((stage for stage in self.wanted() if session.result(stage) is None), None)
        if lacking := waiting or next((stage for stage in self._needs() if session.error(stage)), None):
            self._halt()
            self.cover(self.veil, lacking)
        elif self.is_new("lesson", self.lesson.title, *results):
            self.veil.lift()
            self._timer.stop()
            self.board.setting, self._is_ready = self._setting(), True
            self.lesson.begin()
        self._show_controls()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._halt()

    def _needs(self) -> list[Stage[Any]]:
        if self.session.analysis.is_proportion:
            return [stages.PROPORTION_GROUND]
        fit = self.session.value(stages.FIT)
        return [stages.GROUND, stages.SURFACE] if fit and len(fit.finite_names) > 1 else [stages.GROUND]

    def _setting(self) -> Setting:
        session, (stage, *others) = self.session, self._needs()
        ground, fit, sample = session.value(stage), session.value(stages.FIT), session.value(stages.SAMPLE)
        assert ground and sample
        figure, chance = None, capitalised(chance_phrase(sample))
        if others and (surface := session.value(stages.SURFACE)):
            figure = SurfaceFigure("", "", surface, session.analysis.confidence, session.value(stages.TRUTH))
        axis = f"β: {coefficient_labels(fit)[ground.names[0]]}" if fit and ground.names else chance
        return Setting(ground, fit, figure, axis, chance)

    def _choose(self, place: Floats) -> None:
        if self._is_ready:
            self.lesson.choose(place)

    def _halt(self) -> None:
        self._is_ready = False
        self._timer.stop()
        self.board.stop()
        self.is_new("lesson")  # so that it begins again

    def _show_controls(self) -> None:
        lesson = self.lesson
        if lesson.place == lesson.last:
            self._timer.stop()
        self._controls.setVisible(bool(lesson.pause_ms))
        self._controls.setEnabled(self._is_ready)
        self.climber.setVisible(lesson is self._climb and self._is_ready and self.board.setting.surface is not None)
        self.play.setText("Pause" if self._timer.isActive() else "Play")

    def _go_to(self, place: int) -> None:
        self._timer.stop()
        if self.lesson.last:
            self.lesson.go_to(place)

    def _play_or_pause(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
        elif self.lesson.last:
            self.lesson.go_to(0 if self.lesson.place == self.lesson.last else self.lesson.next_in_play())
            self._timer.start(self.lesson.pause_ms)
        self._show_controls()
