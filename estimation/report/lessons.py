"""What the lessons on maximum likelihood say about the point, the step, the curvature or the draw in view."""

import math
from collections.abc import Sequence

from estimation.analysis.method.climbs import ARRIVED, Step
from estimation.analysis.method.curvature import Curvature
from estimation.analysis.method.ground import Ground
from estimation.analysis.method.landscape import Trial
from estimation.model.inference import Inference
from estimation.phrases import capitalised, counted
from estimation.report.numbers import MINUS, number, percent, short

_MOST_TIMES = 1e6


def height_words(ground: Ground, trial: Trial, inference: Inference) -> str:
    name = inference.words.objective.replace("likelihood", "log-likelihood")
    height = f"{capitalised(name)} {number(ground.maximum - trial.drop, 2)}"
    if trial.drop < 0.005:
        return f"{height}: this is {'the peak' if trial.drop < ARRIVED else 'very near the peak'}."
    return f"{height}, which is {number(trial.drop, 2, 1)} below the best, {number(ground.maximum, 2)}."


def trial_words(ground: Ground, trial: Trial, inference: Inference) -> str:
    where = " and ".join(map(number, trial.place)) if ground.names else percent(trial.place[0])
    if trial.drop < 0.005:
        return f"At {where}."
    times = "over a million" if trial.drop > math.log(_MOST_TIMES) else number(math.exp(trial.drop), 0, 3)
    if inference.offers("profiles") and inference.tests != "penalised":
        return f"At {where}. The observed outcomes are {times} times as likely at the peak as here."
    return f"At {where}. The {inference.words.objective} is {times} times as high at the peak as here."


def step_words(steps: Sequence[Step], place: int) -> str:
    last, bracket = len(steps) - 1, steps[place].bracket
    if bracket is not None:
        digits = max(2 - math.floor(math.log10(bracket[1] - bracket[0])), 0)
        low, high = math.floor(bracket[0] * 10**digits), math.ceil(bracket[1] * 10**digits)  # outwards, to stay true
        ends = " and ".join(f"{end / 10**digits:.{digits}f}".replace("-", MINUS) for end in (low, high))
        return f"Try {place + 1} of {last + 1}. The peak lies in the shaded range, between {ends}."
    if place < last:
        return f"Step {place} of {last}." if place else f"The start. {capitalised(counted(last, 'step'))} to go."
    if steps[place].trial.drop < ARRIVED:
        return f"At the peak after {counted(last, 'step')}."
    return f"Stopped short of the peak after {counted(last, 'step')}."


def curvature_words(found: Curvature, ground: Ground, inference: Inference) -> tuple[str, str]:
    lead = f"The curvature at the peak is {short(found.curvature)}, and 1 ÷ its square root is {number(found.error)}."
    table = number(ground.error) if ground.names else f"{percent(ground.error, 2)} (or {number(ground.error)})"
    if not inference.offers("profiles"):
        return lead, f"The table’s standard error, {table}, also allows for how the rows really vary, so it may differ."
    if inference.tests == "penalised":
        return lead, f"The table’s standard error, {table}, is from the curvature without Firth’s penalty."
    return lead, (
        f"That is the standard error in the table, {table}. One standard error from the peak, the parabola has fallen "
        "by a half. More data make the peak sharper, and the error smaller."
    )


def draw_words(count: int, total: int, chance: float, is_proportion: bool) -> tuple[str, str]:
    how = "Each draw of the coefficients makes a curve, and each curve gives your scenario one chance."
    if is_proportion:
        how = "Each draw is a chance that the data allow; those near the peak come most often."
    return f"Draw {count:,} of {total:,} gives {percent(chance)}.", how
