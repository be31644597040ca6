"""What every lesson draws on: the likelihood, the curves over the observations, a histogram, and two lines of words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from estimation.analysis.method.ground import Ground
from estimation.errors import InputError
from estimation.model.estimates import Estimates
from estimation.model.inference import LIKELIHOOD, Inference
from estimation.report.figures import SurfaceFigure
from estimation.values import Floats, Interval
from gui.jobs import Worker
from gui.lessons.plots import GrowingHistogram, ScenePlot, TerrainPlot
from gui.widgets.basics import column, label, row

_DEPTH_OF_DRAWS = 10  # hardly any draw falls further below the peak


@dataclass(frozen=True, eq=False)
class Setting:
    ground: Ground
    fit: Estimates | None  # a proportion at the end of its scale has none
    surface: SurfaceFigure | None
    axis: str  # the title of the first axis
    chance: str  # and that of the histogram

    @property
    def inference(self) -> Inference:
        return self.fit.inference if self.fit else LIKELIHOOD


class Board(QWidget):
    setting: Setting

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._next: tuple[Callable[[], Any], Callable[[Any], None]] | None = None
        self.lead, self.detail = label(role="headline", wrap=True), label(role="muted", wrap=True)
        self.detail.setMinimumHeight(2 * self.fontMetrics().lineSpacing())  # so that the plots stay still
        self.terrain, self.scenes, self.histogram = TerrainPlot(), [ScenePlot(), ScenePlot()], GrowingHistogram()
        beside = column(*((plot, 1) for plot in (*self.scenes, self.histogram)))
        self.setLayout(column(self.lead, self.detail, (row((self.terrain, 1), (beside, 1), spacing=16), 1), spacing=2))

    def set_out(self, own: str, is_of_draws: bool = False) -> None:
        """`own` names the curve that the lesson moves."""
        self.stop()
        setting, ground = self.setting, self.setting.ground
        if setting.surface:
            self.terrain.show_map(setting.surface)
        elif ground.curve:
            values, drops = ground.curve
            near = drops < (_DEPTH_OF_DRAWS if is_of_draws and (drops < _DEPTH_OF_DRAWS).sum() > 2 else np.inf)
            self.terrain.show_hill(setting.axis, values[near], drops[near], float(ground.line.peak[0]))
        self._shown = list(zip(self.scenes, [ground.curviest] if is_of_draws else ground.scenes, strict=False))
        for place, plot in enumerate(self.scenes):
            plot.setVisible(place < len(self._shown))
        self.histogram.setVisible(is_of_draws)
        for plot, scene in self._shown:
            plot.show_scene(scene, setting.fit, ground.best, own)

    def show_curves(self, betas: Floats, others: Floats | None = None, spot: Interval | None = None) -> None:
        for plot, _ in self._shown:
            plot.show_curves(betas, others, spot)

    def say(self, lead: str, detail: str) -> None:
        self.lead.setText(lead)
        self.detail.setText(detail)

    def compute(self, work: Callable[[], Any], show: Callable[[Any], None]) -> None:
        """A job that is running is let finish, or a steady drag would never show anything. Only the latest waits."""
        self._next = work, show
        if not self._worker.busy:
            self._start_next()

    def stop(self) -> None:
        self._next = None
        self._worker.cancel()

    def _start_next(self) -> None:
        def deliver(found: Any) -> None:
            self._start_next()
            show(found)

        def fail(error: Exception) -> None:
            self._start_next()
            if not isinstance(error, InputError):
                raise error
            self.say("This cannot be shown.", str(error))

        if self._next:
            (work, show), self._next = self._next, None
            self._worker.start(work, deliver, fail)
