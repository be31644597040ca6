"""What every calculator holds: its fields, its terms and its words."""

from dataclasses import dataclass

import numpy as np

from estimation import VERSION
from estimation.analysis.handover.equation import Equation
from estimation.analysis.predictions import design_rows
from estimation.model.design.variables import Factor
from estimation.phrases import capitalised, counted, noun
from estimation.report.equation import term_text
from estimation.report.event import chance_phrase
from estimation.report.numbers import short
from estimation.special import expit


@dataclass(frozen=True)
class Field:
    title: str
    start: float  # of levels, the place of one
    levels: tuple[str, ...] = ()
    extent: tuple[float, float] = (0, 0)
    is_positive: bool = False
    is_flag: bool = False

    @property
    def hint(self) -> str:
        if self.levels or self.is_flag:
            return "0 or 1" if self.is_flag else "Choose from the list"
        return f"The data ran from {short(self.extent[0])} to {short(self.extent[1])}"


@dataclass(frozen=True)
class Term:
    text: str
    factor: float
    pieces: tuple[tuple[int, str, float], ...]  # the field's place, the kind and `at`, as in a `Piece`


@dataclass(frozen=True)
class Form:
    title: str
    about: str
    fields: tuple[Field, ...]
    terms: tuple[Term, ...]
    offsets: tuple[tuple[float, float], ...]
    recalibration: tuple[float, float]
    first_chance: float  # at the fields' starts


def form_of(equation: Equation) -> Form:
    fit, names = equation.fit, equation.fit.predictors
    sample, typical = fit.sample, fit.sample.typical
    fields = tuple(
        Field(sample.title(each.name), typical[each.name], each.levels)
        if isinstance(each, Factor)
        else Field(
            sample.title(each.name), typical[each.name], (), each.extent, each.shape == "log", each.name in sample.flags
        )
        for each in equation.variables
    )
    terms = tuple(
        Term(term_text(fit, pieces), factor, tuple((names.index(name), kind, at) for name, kind, at in pieces))
        for pieces, factor in equation.terms.items()
    )
    whose = f" Probabilities are {fit.inference.words.chances}." * bool(fit.inference.words.chances)
    about = (
        f"From a {fit.inference.words.kind} of {counted(sample.observations, 'observation')} with "
        f"{counted(sample.events, 'event')}, made with LogitLab {VERSION}. It holds only for {noun('cases')} like "
        f"those.{whose}"
    )
    rows, _ = design_rows(fit, {name: np.array([value]) for name, value in typical.items()})
    first = float(expit(fit.log_odds_of(rows)[0][0]))
    return Form(
        capitalised(chance_phrase(sample)), about, fields, terms, equation.offsets, equation.recalibration, first
    )
