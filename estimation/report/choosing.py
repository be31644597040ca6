"""Candidates, the steps of a selection, and models' AUCs against each other."""

from estimation.analysis.candidates import Candidate, Candidates
from estimation.analysis.groups import Measure
from estimation.analysis.validation.auc_tests import AucTests
from estimation.analysis.validation.bootstrap import Resampled
from estimation.model.sample.sample import Sample
from estimation.phrases import counted, listed, noun, quoted
from estimation.report.event import in_prose
from estimation.report.model_tables import AFTER_SELECTION, P_HEADING
from estimation.report.numbers import level, number, p_value, percent, span
from estimation.report.table import Cell, Heading, ResultTable, compound, figure, whole


def _remark(found: Candidate) -> str:
    if found.restates:
        return "all but restates the outcome"
    return (
        "in the model"
        if found.is_in_model
        else "needs a look"
        if found.has_doubt
        else ""
        if found.adds
        else "adds nothing"
    )


def candidates_table(found: Candidates) -> ResultTable:
    sample = found.fit.sample
    headings = (
        Heading("Column", numeric=False),
        Heading("AUC alone", f"How well it ranks the {noun('rows')} by itself; 0.5 is chance"),
        Heading(
            "Would lower the AIC by",
            "χ² less 2 for each coefficient: about how far it would lower the AIC. Above 0 it helps.",
        ),
        P_HEADING,
        Heading("Missing", f"Among the {noun('rows')} used"),
        Heading("Coefficients"),
        Heading("Note", numeric=False),
    )
    rows = tuple(
        (
            Cell(sample.title(each.name)),
            figure(each.auc),
            figure(each.gain, lambda value: number(value, 1, 1)),
            figure(each.adds.p, p_value) if each.adds else Cell(),
            whole(each.missing),
            whole(each.coefficients),
            Cell(_remark(each)),
        )
        for each in found.each
    )
    test = (
        "a likelihood-ratio"
        if sample.groups
        else "a robust score"
        if found.fit.inference.tests == "wald"
        else "a score"
    )
    notes = [
        f"Each is weighed on the {noun('rows')} where it is known, by {test} test, and a number as a straight line."
    ]
    notes += ["They are weighed against the model of complete records, without imputation."] * bool(found.fit.pooling)
    notes.append("Predictors that are picked for their figures here look better than they will prove.")
    if found.left_out:
        notes.append(f"Left out as IDs, free text, dates or constants: {listed(found.left_out)}.")
    return ResultTable(
        "Candidate predictors", headings, rows, tuple(notes), tuple(each.name for each in found.each), "Candidates"
    )


def selection_sentence(sample: Sample) -> str:
    assert sample.selection
    removed = [" × ".join(in_prose(sample, name) for name in term) for term, _ in sample.selection.removed]
    kept = f", keeping {sample.title(sample.model.exposure)}" if sample.model.exposure else ""
    return (
        f"Terms were removed backward by AIC{kept}, on one set of {noun('rows')}. "
        f"Of {counted(len(sample.selection.full.terms), 'term')}, "
        f"{len(sample.terms):,} stayed"
        + (f"; {listed(removed, most=12)} {'were' if removed[1:] else 'was'} removed." if removed else ".")
    )


def selection_table(sample: Sample, found: Resampled | None) -> ResultTable:
    assert sample.selection
    steps = {term: (place, change) for place, (term, change) in enumerate(sample.selection.removed, 1)}
    headings = (
        Heading("Term", numeric=False),
        Heading("Result", numeric=False),
        Heading("AIC on removal", "How the AIC changed when it was removed"),
        Heading("Stays in", "The share of bootstrap samples in which the selection keeps it"),
    )
    rows = tuple(
        (
            Cell(" × ".join(map(sample.title, term))),
            Cell(f"removed at step {steps[term][0]}" if term in steps else "kept"),
            figure(steps[term][1], lambda value: number(value, 2, 1)) if term in steps else Cell(),
            figure(found.stays[term], lambda share: percent(share, 0)) if found else Cell(),
        )
        for term in (*sample.terms, *reversed(steps))
    )
    repeats = (f"The selection was repeated in {len(found.kept):,} bootstrap samples.",) if found else ()
    return ResultTable("Selection of predictors", headings, rows, (*repeats, AFTER_SELECTION), name="Selection")


def auc_tables(found: AucTests, confidence: float) -> tuple[ResultTable, ResultTable]:
    def cell(each: Measure) -> Cell:
        ends = span(*map(number, each.interval))
        return compound(
            number(each.estimate) + f" ({ends})" * bool(ends),
            estimate=each.estimate,
            low=each.interval[0],
            high=each.interval[1],
        )

    where = (
        "that were fitted" if found.new is None else f"of {quoted(found.new.title)}" if found.new.title else "held out"
    )
    notes = [f"On the {found.observations:,} {noun('observations')} {where} that every model can score."]
    test = "DeLong’s paired test" + ("." if found.is_independent else ", allowing for the weights and clusters.")
    if found.new is None:
        notes.append("These flatter every model, and the larger ones most.")
        test += (
            f" On the fitted {noun('rows')} it seldom finds a gain from added predictors; the "
            "likelihood-ratio test does."
        )
    interval = f"({level(confidence)} CI)"
    aucs = tuple((Cell(name), cell(each)) for name, each in found.aucs.items())
    pairs = tuple(
        (Cell(" less ".join(names)), cell(gap), figure(p, p_value)) for names, (gap, p) in found.differences.items()
    )
    return (
        ResultTable(
            "The AUC of each model",
            (Heading("Model", numeric=False), Heading(f"AUC {interval}")),
            aucs,
            tuple(notes),
            name="AUCs",
        ),
        ResultTable(
            "Differences in AUC",
            (Heading("Models", numeric=False), Heading(f"Difference {interval}"), P_HEADING),
            pairs,
            (test,),
        ),
    )
