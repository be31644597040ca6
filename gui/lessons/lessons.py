"""The four lessons. Each says what the board shows at its start, for a chosen point, and at each step."""

from collections.abc import Callable
from functools import partial

import numpy as np

from estimation.analysis.method.climbs import Climber, Step, bounded_search, climb
from estimation.analysis.method.curvature import Curvature, measure_curvature
from estimation.analysis.method.landscape import CoefficientLandscape, Trial
from estimation.project import stages
from estimation.report import lessons as words
from estimation.values import Floats
from gui.lessons.board import Board
from gui.session import Session

_OFF_THE_PEAK = np.array([-2.2, 1.6])  # standard errors; where a point stands until it is moved
_MOST_CURVES = 40


class Lesson:
    title, help = "", ""
    pause_ms = 0  # between the steps that Play takes; 0 if the lesson has no steps

    def __init__(self, board: Board, session: Session, changed: Callable[[], None]) -> None:
        self.board, self.session, self._changed = board, session, changed
        self.place, self.last = 0, 0

    def begin(self) -> None:
        raise NotImplementedError

    def choose(self, place: Floats) -> None:
        """The user has pointed at the likelihood."""

    def go_to(self, place: int) -> None:
        self.place = min(place, self.last)
        self._changed()

    def next_in_play(self) -> int:
        return self.place + 1

    def _first_place(self) -> Floats:
        ground = self.board.setting.ground
        if ground.curve:
            return np.array([0.7 * ground.ends[0] + 0.3 * ground.ends[1]])
        return np.asarray(ground.landscape.peak + ground.landscape.errors * _OFF_THE_PEAK)


class TryAPoint(Lesson):
    title, help = "Try a point", "Drag on the likelihood, and see the curve that those values give"

    def begin(self) -> None:
        self.board.set_out("your point")
        self.choose(self._first_place())

    def choose(self, place: Floats) -> None:
        self.board.terrain.mark(place[None])
        self.board.compute(partial(self.board.setting.ground.landscape.at, place), self._show)

    def _show(self, trial: Trial) -> None:
        board, ground, inference = self.board, self.board.setting.ground, self.board.setting.inference
        board.show_curves(trial.beta[None])
        detail = f"{words.trial_words(ground, trial, inference)} Drag the orange point to try others."
        board.say(words.height_words(ground, trial, inference), detail)


class Climb(Lesson):
    title, help, pause_ms = "Climb", "Watch a method find the peak", 650
    climber: Climber = "newton"

    def begin(self) -> None:
        self.board.set_out("this step")
        self.choose(self._first_place())

    def use(self, climber: Climber) -> None:
        self.climber = climber
        self.choose(self._start)

    def choose(self, place: Floats) -> None:
        ground, self._start, self.place, self.last = self.board.setting.ground, place, 0, 0
        self._changed()
        if isinstance(ground.landscape, CoefficientLandscape) and not ground.curve:
            self.board.stop()
            self.board.terrain.mark(place[None], is_path=True)
            self.board.say("Climbing…", "")
            self.board.compute(partial(climb, ground.landscape, place, self.climber), self._take_up)
        else:
            self.board.compute(partial(bounded_search, ground.landscape, ground.ends), self._take_up)

    def go_to(self, place: int) -> None:
        super().go_to(place)
        board, setting, steps = self.board, self.board.setting, self._steps[: self.place + 1]
        board.terrain.mark(np.array([each.trial.place for each in steps]), True, steps[-1].bracket)
        betas = np.array([each.trial.beta for each in steps])
        board.show_curves(betas[-1:], betas[:-1])
        height = words.height_words(setting.ground, steps[-1].trial, setting.inference)
        hint = "" if setting.ground.curve else " Click on the surface to start elsewhere."
        board.say(words.step_words(self._steps, self.place), height + hint)

    def _take_up(self, steps: list[Step]) -> None:
        self._steps, self.last = steps, len(steps) - 1
        self.go_to(0)


class Sharpness(Lesson):
    title, help = "Curvature", "Where the standard error comes from"

    def begin(self) -> None:
        self.board.set_out("one SE either side")
        self.board.say("Measuring the curvature…", "")
        self.board.compute(partial(measure_curvature, self.board.setting.ground.line), self._show)

    def _show(self, found: Curvature) -> None:
        board, setting = self.board, self.board.setting
        board.terrain.show_curvature(setting.axis, found)
        board.show_curves(found.flanks)
        board.say(*words.curvature_words(found, setting.ground, setting.inference))


class Draws(Lesson):
    title, help, pause_ms = "Draws", "Where the histogram comes from", 140

    def begin(self) -> None:
        self.board.set_out("this draw", is_of_draws=True)
        found, self.place, self.last = self.session.value(stages.PREDICTIONS), 0, 0
        self._scenario = found and found.each[self.session.analysis.scenario_place]
        if found and self._scenario and self._scenario.estimate:
            self._betas, self._chances = found.draws.betas, self._scenario.estimate.draws
            self.last = len(self._betas)
            self.go_to(1)
            return
        self.board.histogram.hide()
        reason = self._scenario.reason if self._scenario else str(self.session.error(stages.PREDICTIONS))
        self.board.say("There are no draws here.", reason)

    def next_in_play(self) -> int:
        return self.place + max(1, self.place // 8)

    def go_to(self, place: int) -> None:
        super().go_to(max(place, 1))
        board, setting, count = self.board, self.board.setting, self.place
        betas, chance, name = self._betas[:count], float(self._chances[count - 1]), setting.ground.curviest.name
        places = self._chances[:count, None]
        if setting.fit and setting.ground.names:
            places = np.asarray(betas @ setting.fit.to_raw[list(map(setting.fit.place, setting.ground.names))].T)
        board.terrain.mark(places[-1000:])
        spot = (self._scenario.values[name], chance) if name and self._scenario else None
        board.show_curves(betas[-1:], betas[-_MOST_CURVES:-1], spot)
        board.histogram.show_first(self._chances, count, setting.chance)
        board.say(*words.draw_words(count, self.last, chance, not setting.ground.names))
