"""Groups and subgroups, as tables, sentences and the rows of plots."""

from collections.abc import Iterator

import numpy as np

from estimation.analysis.coefficients import Coefficients
from estimation.analysis.group_tests import FEWEST_EXPECTED
from estimation.analysis.groups import Groups, Measure, Pair
from estimation.analysis.subgroups import Subgroup, Subgroups
from estimation.analysis.term_tests import has_too_few_clusters
from estimation.model.design.variables import Factor
from estimation.phrases import capitalised, counted, listed, quoted
from estimation.report.event import chance_phrase, in_prose, level_words
from estimation.report.labels import Effect, Units, coefficient_label, effects_of, odds_ratio_at
from estimation.report.model_tables import P_HEADING
from estimation.report.numbers import level, p_phrase, p_value, percent, points, ratio, span
from estimation.report.sentences import sample_line, second_phrase, statistic_phrase
from estimation.report.table import Cell, Heading, ResultTable, RowLook, between, compound, figure


def _cell(found: Measure | None, texts: list[str], unit: float) -> Cell:
    if found is None or np.isnan(found.estimate):
        return Cell()
    low, high = found.interval
    text = f"{texts[0]} ({ends})" if (ends := span(*texts[1:])) else texts[0]
    return compound(text, estimate=unit * found.estimate, low=unit * low, high=unit * high)


def difference_cell(found: Measure | None) -> Cell:
    return _cell(found, [points(each) for each in (found.estimate, *found.interval)] if found else [], 100)


def ratio_cell(found: Measure | None) -> Cell:
    return _cell(found, [ratio(each) for each in (found.estimate, *found.interval)] if found else [], 1)


def groups_sentence(found: Groups) -> str:
    subject = f"the {chance_phrase(found.sample)} differs by {quoted(found.sample.title(found.name))}"
    if found.test is None or np.isnan(found.test.p):
        return f"It cannot be tested whether {subject}."
    if found.has_too_few_clusters and found.inference:
        return f"{found.inference.clusters:,} clusters are too few for one reliable test of whether {subject}."
    tests, p = (
        f"{found.inference.words.test if found.inference else 'Pearson’s'} test: {statistic_phrase(found.test)}",
        found.test.p,
    )
    if found.fisher_p is not None:
        tests += f"; Fisher’s exact {p_phrase(found.fisher_p)}"
    if found.least_expected < FEWEST_EXPECTED and not np.isnan(p := found.small_sample_p):
        tests += f"; allowing for the small counts, {p_phrase(p)}" * (found.fisher_p is None)
    rough = " Few clusters, unequal weights or varying rows may make the intervals too narrow." * found.is_rough
    verdict = "evidence" if p < 1 - found.confidence and not found.second else "no clear evidence"
    return f"There is {verdict} that {subject} ({tests}{second_phrase(found.second)}).{rough}"


def _pair_headings(found: Groups) -> list[Heading]:
    interval = f"({level(found.confidence)} CI)"
    return [Heading(f"Difference, points {interval}"), Heading(f"Ratio {interval}")]


def _pair_cells(pair: Pair | None) -> list[Cell]:
    return [difference_cell(pair.difference), ratio_cell(pair.risk_ratio)] if pair else [Cell("reference"), Cell()]


def groups_table(found: Groups) -> ResultTable:
    headings = (
        Heading(found.sample.title(found.name), numeric=False),
        Heading("Events/N, as seen" if found.sample.imputations else "Events/N"),
        Heading("Proportion, with those imputed" if found.sample.imputations else "Proportion"),
        Heading(f"{level(found.confidence)} CI"),
        *_pair_headings(found),
    )
    rows = tuple(
        (
            Cell(each.level),
            compound(f"{each.events:,}/{each.observations:,}", events=each.events, N=each.observations),
            figure(each.estimate, percent),
            between(each.interval, percent),
            *_pair_cells(pair),
        )
        for each, pair in zip(found.shares, (None, *found.against_reference), strict=True)
    )
    note = "Unadjusted. Intervals are Wilson’s, Newcombe’s for a difference and Koopman’s for a ratio."
    if inference := found.inference:
        whose = f" Proportions are {inference.words.chances}; counts are as seen." * bool(inference.words.chances)
        note = f"Unadjusted. Delta-method intervals{inference.words.with_errors}.{whose}"
    return ResultTable(
        sample_line(found.sample),
        headings,
        rows,
        (note,),
        name="Groups",
        caption=f"The {chance_phrase(found.sample)} by {in_prose(found.sample, found.name)}",
    )


def pairs_table(found: Groups) -> ResultTable:
    headings = (
        Heading("Pair", numeric=False),
        *_pair_headings(found),
        P_HEADING,
        Heading("Holm’s p", "Corrected for the number of pairs"),
    )
    rows = tuple(
        (Cell(" vs ".join(each.levels)), *_pair_cells(each), figure(each.p, p_value), figure(each.holm_p, p_value))
        for each in found.pairs
    )
    note = f"Holm’s p allows for all {len(rows)} pairs; the intervals do not."
    return ResultTable(
        sample_line(found.sample),
        headings,
        rows,
        (note,),
        name="Every pair",
        caption="Every two groups against each other",
    )


def subgroup_sentences(found: Subgroups, with_left_out: bool = True) -> Iterator[str]:
    tested = [each for each in found.each if each.test and not np.isnan(each.test.p)]
    for is_clear, opening in ((True, "There is evidence"), (False, "There is no clear evidence")):
        own = [each for each in tested if each.is_clear == is_clear]
        if parts := [
            f"{in_prose(each.found.fit.outline, each.name)} ({p_phrase(each.test.p)}{second_phrase(each.second)})"
            for each in own
            if each.test
        ]:
            outline = own[0].found.fit.outline
            subject = f"{'effect of' if outline.is_randomised else 'association with'} {in_prose(outline, found.main)}"
            by = (
                listed(parts, most=len(parts))
                if is_clear
                else " or ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
            )
            yield f"{opening} that the {subject}, as an odds ratio, differs by {by}."
    if len(tested) > 1 and any(each.is_clear for each in tested):
        yield f"These are {counted(len(tested), 'test')} for interaction, with no correction for their number."
    if any(each.test and has_too_few_clusters(each.found.fit, each.test) for each in tested):
        yield "With so few clusters, the tests for interaction give p-values that are too small."
    if any(each.is_rough for each in tested):
        yield "A few clusters or heavy weights carry some subgroup, so its interval may be too narrow."
    for each in found.each:
        if lacking := [name for code, name in enumerate(each.levels) if not each.places(code)]:
            outline = each.found.fit.outline
            yield f"{outline.title(found.main)} does not vary where {outline.title(each.name)} is {listed(lacking)}."
    for name, reason in found.left_out.items():
        yield (
            f"{quoted(name)} is left out. {reason}"
            if with_left_out
            else f"Subgroups by {quoted(name)} could not be estimated."
        )


def _subgroup_rows(found: Subgroup, main: str, per: Units) -> Iterator[tuple[str, list[str], Effect]]:
    """Each row's name, its counts, and its odds ratio."""
    fit = found.found.fit
    variable = fit.variables[main]
    for code, name in enumerate(level_words(fit.outline.title(found.name), found.levels)):
        for place in found.places(code):
            coefficient = fit.coefficients[found.found.conditionals[place - len(fit.beta)].place]
            arms, label = [1, 0][2 - found.counts.shape[1] :], name
            if isinstance(variable, Factor):
                arms = [variable.compared[coefficient.parts[0][1]], variable.reference]
                label = f"{name}: {variable.levels[arms[0]]}" if len(variable.levels) > 2 else name
            counts = ["{:,.0f}/{:,.0f}".format(*found.counts[code, arm]) for arm in arms]
            yield label, counts, Effect(label, odds_ratio_at(found.found, place, coefficient, per))


def subgroup_effects(found: Subgroups, overall: Coefficients, per: Units) -> list[Effect]:
    own = effects_of(overall, per, found.main)
    whole = [Effect("Overall" + f": {each.brief}" * (len(own) > 1), each.odds_ratio) for each in own]
    for each in found.each:
        test = f" (interaction {p_phrase(each.test.p)})" if each.test and not np.isnan(each.test.p) else ""
        heading = each.found.fit.outline.title(each.name) + test
        whole += [
            Effect(f"{heading}: {label}", effect.odds_ratio, group=heading, brief=label, counts=" vs ".join(counts))
            for label, counts, effect in _subgroup_rows(each, found.main, per)
            if effect.odds_ratio
        ]
    return whole


def subgroups_table(found: Subgroups, overall: Coefficients, per: Units) -> ResultTable:
    fit, rows, looks = overall.fit, [], []
    for each in found.each:
        title = fit.outline.title(each.name)
        rows.append((Cell(title), Cell(), Cell(), figure(each.test.p, p_value) if each.test else Cell()))
        looks.append(RowLook())
        for label, counts, effect in _subgroup_rows(each, found.main, per):
            rows.append((Cell(label), Cell(" vs ".join(counts)), effect.cell(), Cell()))
            looks.append(RowLook("member", f"{title}: {label}"))
    headings = (
        Heading("Subgroup", numeric=False),
        Heading("Events/N", "At the main predictor’s level, against its reference"),
        Heading(f"Odds ratio ({level(overall.confidence)} CI)"),
        Heading("p for interaction"),
    )
    names = [coefficient_label(fit, each, per) for each in fit.coefficients if each.term == (found.main,)]
    return ResultTable(
        f"{listed(names)}, within subgroups",
        headings,
        tuple(rows),
        (subgroups_note(found),),
        name="Subgroups",
        looks=tuple(looks),
    )


def subgroups_note(found: Subgroups) -> str:
    tests = dict.fromkeys(each.found.fit.inference.words.test for each in found.each)
    firth = [
        each.found.fit.outline.title(each.name) for each in found.each if each.found.fit.inference.method == "firth"
    ]
    return (
        "Each set of subgroups is from the whole model, with that variable and its interaction added. "
        f"{capitalised(listed(list(tests)))} tests for interaction."
        + f" Firth’s method was used for {listed(firth)}."
        * bool(firth)
    )
