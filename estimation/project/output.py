"""The results as the JSON that `logitlab run` prints."""

import json
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from estimation.analysis.coefficients import Coefficients, fit_statistics
from estimation.analysis.effects import AverageEffects
from estimation.analysis.predictions import given_values
from estimation.analysis.study.run import StudyResult
from estimation.errors import InputError
from estimation.model.design.variables import Factor
from estimation.model.fit import Fit, has_both_outcomes
from estimation.model.sample.selection import Sample
from estimation.phrases import quoted
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Results, Stage
from estimation.report.notices import fit_notices, sample_notices
from estimation.report.sentences import outside_sentence

Json = dict[str, Any]
Getter = Callable[[Stage[Any]], Any]


def run_analysis(analysis: Analysis, results: Results) -> Json:
    if analysis.model is None:
        raise InputError("The analysis needs a “model” with an “outcome”.")

    def get(stage: Stage[Any]) -> Any:
        return results.get(stage, analysis)

    sample: Sample = get(stages.SAMPLE)
    table = sample.table
    for name in analysis.per:
        table.column(name)
    output: Json = {
        "rows_read": get(stages.DATASET).rows_read,
        "rows_filtered_out": get(stages.DATASET).rows_read - len(table),
        "rows_used": sample.rows_used,
        "observations": sample.observations,
        "event": sample.event,
        "events": sample.events,
        "notices": [*table.notes, *(notice.text for notice in sample_notices(sample))],
    }
    if not sample.terms:
        proportion = get(stages.PROPORTION)
        output["proportion"] = {"estimate": proportion.estimate, "se": proportion.se, **proportion.intervals}
    # A study of rare events goes ahead even if the one simulated sample happens to have none.
    if has_both_outcomes(sample) or (sample.terms and not (analysis.study and analysis.data.simulate)):
        _add_fit(output, get(stages.FIT), analysis, get)
    elif not sample.terms:
        output |= _boundary_proportion(sample, analysis)
    if analysis.study:
        if output.get("covariance", "model") != "model":
            output["notices"].append("The study draws independent rows, and uses model-based standard errors.")
        output |= _study(get(stages.STUDY))
    seconds: dict[str, float] = {}
    for stage, result in results.latest.items():
        seconds[stage.name] = seconds.get(stage.name, 0) + result.seconds
    return output | {"seconds": seconds}


def to_json(output: Json) -> bytes:
    """Strict JSON, in which a number that is not finite is null; in ASCII, so that no terminal garbles it."""
    strict = msgspec.json.encode(output, enc_hook=lambda value: value.tolist())
    return json.dumps(json.loads(strict), indent=2).encode()


def _boundary_proportion(sample: Sample, analysis: Analysis) -> Json:
    """With one outcome only, the proportion has an estimate but its log-odds has none."""
    for name in (name for scenario in analysis.scenarios for name in scenario):
        raise InputError(f"A scenario sets {quoted(name)}, which is not a predictor of the model.")
    blank = dict.fromkeys(("se_delta", "se_simulated", "simulated", "interval"))
    scenarios = [{"probability": sample.events / sample.observations, **blank} for _ in analysis.scenarios]
    return {
        "method": "ml",
        "separated": False,
        "aliased": [],
        **dict.fromkeys(("log_likelihood", "deviance", "null_deviance"), 0.0),
        "aic": 2.0,
        "bic": np.log(sample.observations),
        "coefficients": {"(Intercept)": dict.fromkeys(("estimate", "se", "z", "p", "wald"))},
    } | ({"scenarios": scenarios} if scenarios else {})


def _add_fit(output: Json, fit: Fit, analysis: Analysis, get: Getter) -> None:
    statistics = fit_statistics(fit)
    output["notices"] += [notice.text for notice in fit_notices(fit)]
    output |= {
        "method": "firth" if fit.firth else "ml",
        "separated": bool(fit.separation),
        "aliased": [each.name for each in fit.aliased],
        "covariance": fit.covariance.kind,
        "log_likelihood": fit.log_likelihood,
        "deviance": statistics.deviance,
        "null_deviance": statistics.null_deviance,
        "aic": statistics.aic,
        "bic": statistics.bic,
        "coefficients": _coefficients(found := get(stages.COEFFICIENTS)),
    }
    if found.conditionals:
        output["conditional_effects"] = _conditionals(found)
    if fit.dispersion:
        output["dispersion"] = fit.dispersion
    if analysis.scenarios:
        output["scenarios"] = _scenarios(fit, analysis, get, output["notices"])
    if analysis.surface:
        output["surface"] = _surface(fit, analysis, get)
    if "term_tests" in analysis.compute:
        output["term_tests"] = {":".join(term): test for term, test in get(stages.TERM_TESTS).items()}
    if "effects" in analysis.compute:
        output |= _effects(get(stages.EFFECTS))
    if "diagnostics" in analysis.compute:
        output["diagnostics"] = _diagnostics(analysis.confidence, get)


def _coefficients(found: Coefficients) -> Json:
    return {name: _inference(found, place) for place, name in enumerate(found.fit.names)}


def _conditionals(found: Coefficients) -> list[Json]:
    fit = found.fit

    def spelled(name: str, value: float) -> str | float:
        variable = fit.sample.variables[name]
        return variable.levels[int(value)] if isinstance(variable, Factor) else value

    return [
        {"coefficient": fit.names[each.place], "at": {name: spelled(name, value) for name, value in each.at}}
        | _inference(found, index)
        for index, each in enumerate(found.conditionals, len(fit.names))
    ]


def _inference(found: Coefficients, index: int) -> Json:
    columns = {
        "estimate": found.estimates,
        "se": found.errors,
        "z": found.z,
        "p": found.p_profile if found.fit.firth else found.p_wald,
        "wald": found.wald,
    }
    if found.profiled[index]:
        columns |= {"profile": found.profile, "p_profile": found.p_profile}
    return {key: values[index] for key, values in columns.items()}


def _scenarios(fit: Fit, analysis: Analysis, get: Getter, notices: list[str]) -> list[Json]:
    for scenario in analysis.scenarios:
        given_values(fit, scenario, strict=True)
    predictions = get(stages.PREDICTIONS)
    entries: list[Json] = []
    for number, each in enumerate(predictions.each, 1):
        keys = ("probability", "se_delta", "se_simulated", "simulated", "interval")
        entries.append({key: each.estimate and getattr(each.estimate, key) for key in keys})
        if each.certainty:
            entries[-1]["probability"] = each.certainty.probability
        if each.reason:
            entries[-1]["reason"] = each.reason
        notices += [f"Scenario {number}: {text}" for text in (each.reason, outside_sentence(fit, each)) if text]
    if "differences" in analysis.compute:
        for entry, pair in zip(entries[1:], get(stages.CONTRASTS), strict=True):
            for key, found in zip(("difference", "risk_ratio"), pair or (None, None), strict=True):
                entry[key] = {
                    name: found and getattr(found, name) for name in ("estimate", "se_delta", "simulated", "interval")
                }
    for entry, interval in zip(entries, get(stages.PREDICTION_PROFILES), strict=True):
        if interval or fit.uses_profile(stages.wants_profile(analysis)):
            entry["profile"] = interval
    return entries


def _surface(fit: Fit, analysis: Analysis, get: Getter) -> Json:
    assert analysis.surface
    named = [name for name in (analysis.surface.x, analysis.surface.y) if name is not None]
    if len({fit.place(name) for name in named}) < len(named):
        raise InputError("The surface needs two different coefficients.")
    if infinite := [name for name in named if name not in fit.finite_names]:
        raise InputError(f"The coefficient {quoted(infinite[0])} is infinite, so it cannot be an axis of the surface.")
    surface = get(stages.SURFACE)
    return {
        "names": surface.names,
        "kind": surface.kind,
        "x": surface.x,
        "y": surface.y,
        "log_likelihood": surface.maximum - surface.drops,
    }


def _effects(found: AverageEffects) -> Json:
    effects: Json = {}
    risks: Json = {}
    for name in found.fit.predictors:
        if name in found.slopes:
            effects[name] = found.slopes[name]
        for each in found.levels.get(name, ()):
            key = f"{name}[{each.level}]"
            risks[key] = {"risk": each.risk, "risk_ratio": each.ratio}
            if each.difference:
                effects[name if name in found.fit.sample.flags else key] = each.difference
    return {"effects": effects, "adjusted_risks": risks}


def _diagnostics(confidence: float, get: Getter) -> Json:
    accuracy = get(stages.ACCURACY)
    ranking = accuracy.ranking
    try:
        validated = get(stages.VALIDATION).auc
    except InputError:
        validated = None
    return {
        "auc": ranking.auc_and_error[0],
        "auc_validated": validated,
        "linearity": {name: each.test for name, each in get(stages.LINEARITY).items()},
        "auc_interval": ranking.auc_interval(confidence),
        "brier": ranking.brier,
        "mcfadden": accuracy.mcfadden,
        "nagelkerke": accuracy.nagelkerke,
        "tjur": ranking.tjur,
        "hosmer_lemeshow": accuracy.hosmer_lemeshow,
        "largest_cooks_distance": get(stages.INFLUENCE).distances[0],
        "vif": {":".join(term): each.vif for term, each in get(stages.INFLATION).items()},
    }


def _study(result: StudyResult) -> Json:
    output: Json = {
        "study": {},
        "study_replications": {"done": result.done, "separated": result.separated, "unfitted": result.unfitted},
    }
    for name, by_method in result.performances.items():
        for place, each in enumerate(by_method.values()):
            measures = {key: getattr(each, key) for key in ("bias", "sd", "mean_se", "coverage", "power")}
            entry = {key: measure and measure.value for key, measure in measures.items()}
            entry["monte_carlo_error"] = {key: measure and measure.error for key, measure in measures.items()}
            entry |= {"truth": each.truth, "replications": len(each.figures) + each.infinite, "infinite": each.infinite}
            if name in result.world.pool.names:
                output.setdefault("study_firth" if place else "study", {})[name] = entry
            else:
                output["study_probability" + "_firth" * place] = entry
    return output
