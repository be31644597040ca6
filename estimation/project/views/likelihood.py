"""The likelihood: a surface over two coefficients, one coefficient's profile, or a proportion's curve."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.analysis.surface import profile_axis
from estimation.errors import InputError
from estimation.phrases import capitalised, quoted
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import sentences
from estimation.report.document import Shown
from estimation.report.event import chance_phrase
from estimation.report.figures import (
    CurveFigure,
    SurfaceFigure,
)
from estimation.report.labels import coefficient_labels


class Likelihood(View):
    title, place, section, needs_predictors = "Likelihood", "likelihood", "plots", False

    def is_printed(self, analysis: Analysis) -> bool:
        return bool(analysis.surface or analysis.profile_of)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        if known.analysis.is_proportion:
            return [stages.PROPORTION_CURVE]
        fit = known.so_far(stages.FIT)
        return [stages.PROFILE_CURVE if fit and profile_axis(fit, known.analysis.profile_of) else stages.SURFACE]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.TRUE_CHANCE if known.analysis.is_proportion else stages.TRUTH]

    def blocks(self, known: Known) -> Iterator[Shown]:
        (stage,), confidence = self.needs(known), known.analysis.confidence
        if stage is stages.PROPORTION_CURVE:
            axis = capitalised(chance_phrase(known.get(stages.SAMPLE)))
            chance = known.so_far(stages.TRUE_CHANCE)
            caption = "How well each possible chance explains the data."
            if "profile" not in known.get(stages.PROPORTION).intervals:
                caption = "This curve takes the cases as independent; the table’s interval does not."
            yield CurveFigure("Likelihood curve", caption, known.get(stage), axis, confidence, chance)
            return
        fit, truth = known.get(stages.FIT), known.so_far(stages.TRUTH)
        if stage is stages.SURFACE or (not known.on_screen and len(fit.finite_names) > 1):
            surface = known.get(stages.SURFACE)
            yield SurfaceFigure("Likelihood surface", sentences.surface_caption(surface), surface, confidence, truth)
        if stage is stages.PROFILE_CURVE:
            curve = known.get(stages.PROFILE_CURVE)
            caption = "The closer the two curves, the better the Wald interval."
            if curve.quadratic is None:
                caption = "The likelihood rises without end, so the data give a bound on one side only."
            value = None if truth is None else float(fit.to_raw[fit.place(curve.name)] @ truth)
            axis, objective = coefficient_labels(fit)[curve.name], fit.inference.words.objective
            yield CurveFigure("Profile of one coefficient", caption, curve, axis, confidence, value, objective)

    def add_json(self, known: Known, output: Json) -> None:
        choice, fit = known.analysis.surface, known.so_far(stages.FIT)
        if fit is None:
            return
        if choice:
            named = [name for name in (choice.x, choice.y) if name is not None]
            if len({fit.place(name) for name in named}) < len(named):
                raise InputError("The surface needs two different coefficients.")
            if infinite := [name for name in named if name not in fit.finite_names]:
                raise InputError(
                    f"The coefficient {quoted(infinite[0])} is infinite, so it cannot be an axis of the surface."
                )
            surface = known.get(stages.SURFACE)
            output["surface"] = {
                "names": surface.names,
                "kind": surface.kind,
                "x": surface.x,
                "y": surface.y,
                "log_likelihood": surface.maximum - surface.drops,
            }
        if known.analysis.profile_of and self.needs(known) == [stages.PROFILE_CURVE]:
            output["profile_curve"] = known.get(stages.PROFILE_CURVE)
