"""Everything that the lessons on one fit stand on."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.method.landscape import ChanceLandscape, CoefficientLandscape, Landscape
from estimation.analysis.method.scenes import Scene, predictor_scene, proportion_scene
from estimation.analysis.predictions import Predictions
from estimation.analysis.proportion import Proportion
from estimation.analysis.surface import SurfaceChoice, surface_axes
from estimation.errors import InputError
from estimation.model.fitted import Fit
from estimation.model.inference import chosen_inference
from estimation.values import Floats, Interval

_LINE_POINTS, _CHANCE_POINTS, _SPAN = 41, 401, 3.5


@dataclass(frozen=True, eq=False)
class Ground:
    landscape: Landscape
    line: Landscape  # along the first axis alone
    names: tuple[str, ...]  # of the coefficients on the axes; none for a proportion
    scenes: tuple[Scene, ...]
    best: Floats  # the coefficients at the peak
    maximum: float
    error: float  # of the first axis, as the table gives it
    curve: tuple[Floats, Floats] | None  # places and drops, where there is one axis and so no surface

    @property
    def curviest(self) -> Scene:
        """The scene to show where there is room for one."""
        return min(self.scenes, key=lambda each: each.is_discrete)

    @property
    def ends(self) -> Interval:
        assert self.curve
        return float(self.curve[0][0]), float(self.curve[0][-1])


def proportion_ground(found: Proportion) -> Ground:
    chosen_inference(found.sample.model).require("lessons")
    line = ChanceLandscape(found)
    near = found.estimate + line.errors * np.linspace(-5, 5, 81)
    chances = np.union1d(np.linspace(0, 1, _CHANCE_POINTS), np.clip(near, 0, 1))
    best, scenes = line.at(line.peak).beta, (proportion_scene(found.sample),)
    return Ground(line, line, (), scenes, best, line.maximum, found.se, _traced(line, chances))


def model_ground(fit: Fit, predictions: Predictions, scenario: int, choice: SurfaceChoice) -> Ground:
    fit.inference.require("lessons")
    names = surface_axes(fit, choice) if len(fit.finite_names) > 1 else fit.finite_names
    if not names:
        raise InputError("Every coefficient is infinite, so the likelihood has no peak to show.")
    places = [fit.place(name) for name in names]
    line = CoefficientLandscape(fit, places[:1])
    landscape = CoefficientLandscape(fit, places, choice.kind) if len(places) > 1 else line
    curve = (
        None if len(places) > 1 else _traced(line, line.peak + line.errors * np.linspace(-_SPAN, _SPAN, _LINE_POINTS))
    )
    predictors = dict.fromkeys(term[0] for place in places if (term := fit.coefficients[place].term))
    scenes = tuple(predictor_scene(fit, name, predictions.each[scenario]) for name in predictors or fit.predictors[:1])
    error = float(fit.standard_errors[places[0]])
    return Ground(
        landscape, line, names, scenes or (proportion_scene(fit.sample),), fit.beta, fit.maximum, error, curve
    )


def _traced(line: Landscape, values: Floats) -> tuple[Floats, Floats]:
    return values, np.array([line.at(np.array([value])).drop for value in values])
