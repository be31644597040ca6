"""Every view under every design has a result or a reason."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from builders import EXAMPLES, run
from every_design import DESIGNS, TERMS, analysis_of

from estimation.errors import InputError
from estimation.project.analysis import decode_analysis
from estimation.project.output import run_analysis, to_json
from estimation.project.reporting import build_document
from estimation.project.stage import Results
from estimation.project.views import VIEWS
from estimation.project.views.view import Computed


@pytest.mark.parametrize("terms", TERMS, ids=["proportion", "one", "several"])
@pytest.mark.parametrize("design", DESIGNS)
def test_a_result_or_a_reason(design, terms):
    analysis, results = decode_analysis(json.dumps(analysis_of(design, terms)), EXAMPLES / "a.json"), Results()
    if not terms and ("matched" in DESIGNS[design] or "sampled_by_outcome" in DESIGNS[design]):
        with pytest.raises(InputError, match="Tick a predictor"):
            run_analysis(analysis, results)
        return
    refused = {}
    for view in VIEWS:
        try:
            shown = view.why_not(analysis) or list(view.blocks(Computed(analysis, results)))
        except InputError as error:
            shown = refused[view.title] = str(error)
        assert shown or view.place == "notes" or not view.has_content(Computed(analysis, results)), view.title
        assert "nan" not in " ".join(each for each in shown if isinstance(each, str)).split(), view.title
    assert all("One outcome only" in why or title == "Cross-check" for title, why in refused.items()), refused
    output = json.loads(to_json(run_analysis(analysis, results)))
    has_chances = design not in ("matched", "by outcome")
    assert (output["scenarios"][0]["probability"] is not None) == has_chances
    assert "study" not in output
    words = " ".join(
        each
        for section in build_document(analysis, results).sections
        for each in section.blocks
        if isinstance(each, str)
    )
    assert has_chances or "average chance" not in words


@pytest.mark.parametrize(
    ("design", "package"),
    [("survey", "survey"), ("unweighted survey", "survey"), ("matched", "survival"), ("random intercept", "lme4")],
)
def test_the_r_script_repeats_the_fit_and_the_python_script_says_that_it_cannot(tmp_path, design, package):
    analysis = analysis_of(design, [["age", "smoke"], "ui"]) | {"compute": [], "study": None}
    assert "The R script can" in run(tmp_path, analysis, "--script", tmp_path / "fit.py")
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", f"library({package})"], capture_output=True).returncode
    ):
        pytest.skip(f"needs R with {package}")
    found = run(tmp_path, analysis, "--script", tmp_path / "fit.R")["coefficients"]
    printed = subprocess.run(["Rscript", tmp_path / "fit.R"], capture_output=True, encoding="utf-8", check=True).stdout
    numbers = np.array([float(word) for word in printed.split() if word.lstrip("-")[:1].isdigit() and "." in word])
    for each in found.values():
        tolerance = each["se"] * (1e-2 if package == "lme4" else 1e-5)
        assert all(np.abs(numbers - value).min() < tolerance for value in (each["estimate"], each["se"], *each["wald"]))


@pytest.mark.parametrize("design", ["imputed", "imputed survey", "imputed clusters"])
def test_the_r_script_imputes_with_mice(tmp_path, design):
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", "library(mice); library(survey)"], capture_output=True).returncode
    ):
        pytest.skip("needs R with mice and survey")
    analysis = analysis_of(design, [["gaps", "smoke"], "band"]) | {"compute": [], "study": None, "kept": []}
    analysis["prepare"].append({"step": "bands", "column": "gaps", "into": "band", "cuts": [2.2]})
    analysis["model"]["impute"] = analysis["model"]["impute"] | {"times": 12}
    found = run(tmp_path, analysis, "--script", tmp_path / "fit.R")["coefficients"]
    printed = subprocess.run(["Rscript", tmp_path / "fit.R"], capture_output=True, encoding="utf-8")
    assert printed.returncode == 0, printed.stderr
    for name, line in (("smoke", "smoke "), ("gaps:smoke", "gaps:smoke ")):
        estimate, error = map(
            float, next(each for each in printed.stdout.splitlines() if each.startswith(line)).split()[1:3]
        )
        assert abs(estimate - found[name]["estimate"]) < 0.5 * error and error == pytest.approx(
            found[name]["se"], rel=0.2
        )
