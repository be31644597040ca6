"""A simulation study as a table and in words."""

import numpy as np

from estimation.analysis.study.coverage import ExactCoverage
from estimation.analysis.study.power import PowerCurve
from estimation.analysis.study.run import PROBABILITY, Measured, StudyResult
from estimation.model.estimates import Estimates
from estimation.phrases import counted
from estimation.report.labels import coefficient_labels
from estimation.report.model_tables import INTERVAL_NAMES
from estimation.report.numbers import MINUS, level, number, percent
from estimation.report.table import Cell, Heading, ResultTable, compound, figure

METHOD_NAMES = {"auto": "ML", "firth": "Firth"}


def quantity_labels(pool: Estimates) -> dict[str, str]:
    return coefficient_labels(pool) | {PROBABILITY: "Probability in the scenario" if pool.predictors else "Probability"}


def _measured(found: Measured | None, is_share: bool = False) -> Cell:
    """To the places that the Monte Carlo error leaves meaning in."""
    if found is None:
        return Cell()
    if is_share:
        text = f"{100 * found.value:.1f}% ± {100 * found.error:.1f}"
    elif 1e-7 < found.error < 1e4:
        places = max(int(-np.floor(np.log10(found.error) - 0.3)), 0)
        text = f"{found.value:.{places}f} ± {found.error:.{places}f}".replace("-", MINUS)
    else:
        text = f"{number(found.value)} ± {number(found.error)}"
    return compound(text, value=found.value, error=found.error)


def study_title(result: StudyResult) -> str:
    progress = f"{result.done:,} of " if result.done < result.planned else ""
    return (
        f"{progress}{result.planned:,} samples of {counted(result.rows, 'row')} · "
        f"{percent(result.world.event_rate)} events"
    )


def study_table(result: StudyResult) -> ResultTable:
    labels, rows, keys = quantity_labels(result.world.pool), [], []
    for name, by_method in result.performances.items():
        for method, each in by_method.items():
            count = len(each.figures) + each.infinite
            remarks = [f"{count:,} samples"] if count < result.done - result.unfitted else []
            remarks += [f"infinite in {each.infinite:,}"] if each.infinite else []
            fewer = f" ({', '.join(remarks)})" if remarks else ""
            shares = (_measured(share, is_share=True) for share in (each.coverage, each.power))
            measures = map(_measured, (each.bias, each.sd, each.mean_se))
            rows.append(
                (Cell(labels[name] + fewer), Cell(METHOD_NAMES[method]), figure(each.truth), *measures, *shares)
            )
            keys.append(name)
    headings = (
        Heading("Quantity", numeric=False),
        Heading("Method", "ML is maximum likelihood with Wald intervals; Firth has profile intervals", numeric=False),
        Heading("Truth"),
        Heading("Bias", "The mean estimate less the truth"),
        Heading("SD", "How much the estimates really vary"),
        Heading("Mean SE", "How much the fits say that they vary"),
        Heading("Coverage", "How often the interval holds the truth"),
        Heading("Power", "How often the interval leaves out zero"),
    )
    note = (
        f"ML is maximum likelihood, and ± the Monte Carlo error. Separated, and fitted as your data would be: "
        f"{result.separated:,}. An infinite estimate counts only toward coverage and power. "
        f"Could not be fitted, so not in the figures: {result.unfitted:,}. "
        "Rows are drawn independently."
    )
    return ResultTable(study_title(result), headings, tuple(rows), (note,), tuple(keys), "Study results")


def study_sentence(result: StudyResult, name: str) -> str:
    label, sentences = quantity_labels(result.world.pool)[name], []
    by_method = result.performances.get(name)
    if not by_method:
        return f"{label} could be estimated in too few samples to judge. Try more rows."
    for method, each in by_method.items():
        gap = each.coverage.value - result.confidence
        verdict = "as promised"
        if abs(gap) > max(2 * each.coverage.error, 0.2 * (1 - result.confidence)):
            verdict = "so it is too narrow or off centre" if gap < 0 else "so it is on the cautious side"
        size = abs(each.bias.value) / (each.sd.value or 1)
        lean = "show no bias that matters"
        if abs(each.bias.value) > 2 * each.bias.error and size > 0.1:
            lean = f"run {'high' if each.bias.value > 0 else 'low'} by {number(size, 2)} of their standard deviation"
        lead = f"{METHOD_NAMES[method]}: the" if len(by_method) > 1 else f"For {label}, the"
        sentence = (
            f"{lead} {level(result.confidence)} interval holds the truth in {percent(each.coverage.value)} of "
            f"samples, {verdict}; estimates {lean}"
        )
        if each.power:
            found = "wrongly found" if each.truth == 0 else "detected"
            sentence += f"; an effect is {found} in {percent(each.power.value)}"
        sentences.append(sentence + ".")
    return " ".join(sentences)


def power_sentence(curve: PowerCurve, label: str) -> str:
    needed, target = curve.needed, percent(curve.target, 0)
    if needed is None:
        return f"The rows needed for {target} power to detect {label} follow once every size has been simulated."
    if np.isnan(needed.value):
        return f"Even {curve.sizes.max():,.0f} rows did not give {target} power to detect {label}."
    text = f"About {np.ceil(needed.value):,.0f} rows give {target} power to detect {label}"
    if not len(curve.sizes):
        return f"{text}, by the normal approximation; samples that large are not simulated."
    error = f" (Monte Carlo error ± {counted(np.ceil(needed.error), 'row')})" if np.isfinite(needed.error) else ""
    return f"{text}{error}."


def coverage_sentence(found: ExactCoverage) -> str:
    means = [f"{INTERVAL_NAMES[name][0]} {percent(float(each.mean()))}" for name, each in found.coverages.items()]
    return (
        f"How often each {level(found.confidence)} interval holds the true chance with {counted(found.rows, 'row')}, "
        f"calculated exactly. On average: {', '.join(means)}."
    )
