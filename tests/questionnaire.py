"""A small questionnaire, and one step of every kind that can be edited, for it."""

import numpy as np

from estimation.data.preparing import steps
from estimation.data.preparing.steps import Condition


def survey_columns(seed, rows=240):
    rng = np.random.default_rng(seed)
    mood, start = rng.normal(size=rows), np.datetime64("2020-01-01") + rng.integers(0, 700, rows)

    def item(sign):
        answers = np.clip(np.rint(3 + sign * mood + rng.normal(size=rows, scale=0.7)), 1, 5)
        return np.where(rng.random(rows) < 0.06, 9, answers).astype(int)

    return {
        "ill": np.where(rng.random(rows) < 0.4 + 0.1 * np.sign(mood), "yes", "no"),
        "weight": rng.normal(72, 8, rows).clip(50, 94).round(1),
        "height": rng.normal(170, 9, rows).round(),
        "joined": start.astype(str),
        "left": (start + 7 * np.arange(rows)).astype(str),
        "seen": [f"{1 + row % 28:02}/{1 + row % 12:02}/2021" for row in range(rows)],
        "town": np.where(rng.random(rows) < 0.1, "", [f"t{each}" for each in rng.geometric(0.4, rows)]),
        "age": rng.integers(20, 70, rows),
        "q1": item(1),
        "q2": item(1),
        "q3": item(-1),
    }


EVERY_KIND = (
    steps.Distinct(("joined", "left")),
    steps.Filter((Condition("weight", "between", (52.5, 93)), Condition("town", "is", ("t1", "t2"))), "any"),
    steps.SetMissing("q1", (9,), also=("q2", "q3")),
    steps.Scale("mood", ("q1", "q2", "q3"), "mean", ("q3",), (1, 5), 2),
    steps.Levels("q1", {"1": "low", "2": "low"}, ("5", "low", "3", "4"), also=("q2",)),
    steps.AsCategories("q3", also=("height",)),
    steps.AsNumbers("q3", ",", also=("height",)),
    steps.AsDates("seen", "%d/%m/%Y"),
    steps.DatePart("seen", "month", "month"),
    steps.GroupRare("town", least=25, level="Elsewhere"),
    steps.MissingAsLevel("town", "Unsaid", also=("q1",)),
    steps.Formula("bmi", "weight / (height / 100)^2"),
    steps.Bands("bmi", "build", groups=3),
    steps.Rescale("height", "tall", "mean", 10),
    steps.YesNo("risk", Condition("bmi", ">=", (27,)), (Condition("q3", "is", (1, 2)),), "any"),
    steps.Rename("tall", "stature"),
    steps.Label("mood", "Mood"),
)
