"""The examples that ship with LogitLab. Each is an analysis file in this folder."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Example:
    title: str
    about: str
    file: str
    credit: str = ""

    @property
    def path(self) -> Path:
        return Path(__file__).with_name(f"{self.file}.json")


REAL = (
    Example(
        "Low birth weight",
        "189 births: smoking, age and weight",
        "births",
        "Baystate Medical Center, 1986; Hosmer and Lemeshow (1989), through the R package MASS (birthwt)",
    ),
    Example(
        "Titanic",
        "Who survived, by sex, age and class",
        "titanic",
        "The titanic3 data of Vanderbilt University’s biostatisticians, through the R package carData "
        "(TitanicSurvival)",
    ),
    Example(
        "Shuttle O-rings",
        "Failures and launch temperature",
        "shuttle",
        "Dalal, Fowlkes and Hoadley (1989), through the R package vcd (SpaceShuttle)",
    ),
    Example(
        "Berkeley admissions",
        "A table of counts, by department",
        "admissions",
        "Bickel, Hammel and O’Connell (1975), through R’s datasets package (UCBAdmissions)",
    ),
    Example(
        "California schools",
        "A survey with weights and strata",
        "schools",
        "California Department of Education, 2000, through the R package survey (apistrat)",
    ),
    Example(
        "Infertility",
        "Cases with matched controls",
        "infertility",
        "Trichopoulos and others (1976), through R’s datasets package (infert)",
    ),
    Example(
        "Cattle herds",
        "Disease within 15 herds",
        "herds",
        "Lesnoff and others (2004), through the R package lme4 (cbpp)",
    ),
)
PRESETS = (
    Example("A coin", "1,000 simulated flips, 40% heads", "coin"),
    Example("Two predictors", "100 simulated rows with a known truth", "two-predictors"),
)
