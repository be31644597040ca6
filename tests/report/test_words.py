import json
import re

import numpy as np
import pytest
from builders import births, fit, random_columns, run, write_csv

from estimation.analysis.caution import cautions
from estimation.analysis.coefficients import infer_coefficients
from estimation.analysis.effects import average_effects
from estimation.analysis.term_tests import term_tests
from estimation.model.spec import Shaped
from estimation.phrases import Wording
from estimation.project.analysis import decode_analysis
from estimation.project.reporting import build_document
from estimation.project.stage import Results
from estimation.report import methods, numbers, results
from estimation.report.labels import OddsRatio
from estimation.report.notices import fit_notices
from estimation.report.table import Cell, Heading, ResultTable, as_tab_separated, figure
from estimation.report.writers.web import table_html


def paragraph(found, **per):
    table = infer_coefficients(found, 0.95, False)
    findings = results.Findings(found, table, average_effects(found, 0.95), term_tests(found), cautions(found), per)
    parts = (methods.model_sentences(found), methods.interval_sentences(found, table, False))
    parts += (results.sample_sentences(found.sample), findings.of_the_leading(None), findings.of_the_others())
    text = " ".join(each for part in parts for each in part)
    assert not any(word in text for word in ("nan", "causes", "increases", "times the risk", "more likely"))
    return text


def test_positive_negative_and_null_results():
    text = paragraph(births(terms=("smoke", "age", "lwt", "race", "ht")), lwt=10)
    assert "All 189 rows were analysed. There were 59 events" in text and "95% Wald confidence intervals" in text
    assert "Each rise of 10 in lwt was associated with lower odds (odds ratio 0.84" in text
    assert "Each rise of 1 in age had no clear association" in text
    assert "“smoke” was associated with higher odds of “low” (odds ratio 2.90" in text
    assert "risk ratio of 1.87" in text


def test_a_main_effect_in_an_interaction_is_not_read_alone():
    text = paragraph(births())
    assert "no clear evidence that the association with age depends on smoke" in text
    assert "“age” is part of an interaction" in text and "“smoke” is part of an interaction" in text
    assert "rise of 1 in age" not in text and text.count("(odds ratio") == 1  # of lwt


def test_shaped_results():
    found = births(terms=(Shaped("lwt", "log"), Shaped("age", "quadratic")))
    text = paragraph(found)
    assert (
        f"Each doubling of lwt was associated with lower odds of “low” (odds ratio {2 ** found.estimates[1]:.2f}"
        in text
    )
    assert "age (as a quadratic)" in text and "“age” entered as a curve, so it has no single odds ratio" in text


def test_firth_results():
    text = paragraph(births(terms=("bwt",)))
    assert "Firth’s method was needed" in text and "penalised profile-likelihood" in text and "Wald" not in text


def test_dropped_columns_are_named():
    columns = random_columns(0)
    columns["h"][columns["g"] == "c"] = "u"
    found = fit(columns | {"twice": 2 * columns["x"], "same": np.ones(300)}, ["x", "twice", "same", ("g", "h")])
    same, empty, redundant = (notice.text for notice in fit_notices(found))
    assert (
        "“same” is the same" in same
        and "g: c vs a × h: v vs u" in empty
        and "“twice” (it follows from “x”)" in redundant
    )
    assert "Dropped as constant or redundant: twice and same" in paragraph(found)


@pytest.mark.parametrize(
    ("style", "value", "text"),
    [
        (numbers.number, 3e-9, "3.00e-9"),
        (numbers.number, -0.00042, "−0.00042"),
        (numbers.number, 123456.7, "123,457"),
        (numbers.number, np.inf, "∞"),
        (numbers.short, 1.7e12, "1,700,000,000,000"),
        (numbers.short, 120.0, "120"),
        (numbers.p_value, 0.0009, "< 0.001"),
        (numbers.percent, 0.99991, "99.991%"),
        (numbers.percent, 0.00002, "0.0020%"),
        (lambda value: str(OddsRatio(value, (1.00001, 1.00007))), 1.00004, "1.000040 (1.000010 to 1.000070)"),
        (lambda value: str(OddsRatio(value, (0.9, 0.996))), 0.95, "0.950 (0.900 to 0.996)"),
    ],
)
def test_numbers_keep_their_meaning_at_any_scale(style, value, text):
    assert style(value) == text


def test_copied_text_stays_text():
    rows = tuple((Cell(text), figure(-1.5)) for text in ("=1+1", 'a"b', "<b>x</b>\tR&D"))
    table = ResultTable("T", (Heading("@name", numeric=False), Heading("n")), rows)
    assert as_tab_separated(table).splitlines()[1:] == [
        "'@name\tn",
        "'=1+1\t-1.500",
        '"a""b"\t-1.500',
        "<b>x</b> R&D\t-1.500",
    ]
    page = table_html(table, for_pasting=True)
    assert "&lt;b&gt;x&lt;/b&gt;" in page and page.count("mso-number-format") == 5


def test_a_comparison_that_the_data_cannot_make_has_no_odds_ratio():
    columns = random_columns(1, 500, "abcd")
    found = fit(columns | {"region": np.where(columns["g"] < "c", "north", "south")}, ["region", "g"])
    assert "cannot make these comparisons: “region: south vs north” and “g: c vs a”" in fit_notices(found)[0].text
    assert re.findall(r"\) for “(\w)”", paragraph(found)) == ["b"]  # b against a, within the north


def words_of(folder, columns, model, **choices):
    analysis = {"data": write_csv(folder / "a.csv", columns), "model": {"outcome": "y", **model}, **choices}
    return " ".join(run(folder, analysis | {"compute": ["paragraph"]})["paragraph"])


def test_the_methods_name_the_steps_behind_a_filter_and_the_gaps_that_it_removed(tmp_path):
    columns = random_columns(2) | {"score": np.where(np.arange(300) < 17, 77, np.arange(300) % 10)}
    steps = [
        {"step": "missing", "column": "score", "values": [77]},
        {"step": "filter", "conditions": [{"column": "score", "test": ">=", "values": [1]}]},
    ]
    text = words_of(tmp_path, columns, {"terms": ["x"]}, prepare=steps)
    assert "77" in text and "17 rows lacked a value that a criterion needed. No other value" in text


@pytest.mark.parametrize("by_site", [False, True])
def test_the_methods_say_when_whole_groups_were_randomised(tmp_path, by_site):
    rows = np.arange(300)
    columns = random_columns(3) | {"site": rows // 10, "arm": (rows // 10 if by_site else rows) % 2}
    model = {"terms": ["arm"], "exposure": "arm", "randomised": True, "covariance": {"cluster": "site"}}
    assert ("Whole groups of cases were assigned" in words_of(tmp_path, columns, model)) == by_site


def test_a_weighted_percentage_is_called_so(tmp_path):
    text = words_of(tmp_path, random_columns(4), {"terms": ["h"], "survey": {"weights": "z"}})
    assert len(re.findall(r"of \d+ \w* ?\([\d.]+%, weighted\)", text)) == 2


@pytest.mark.parametrize(
    ("plural", "singular"),
    [
        ("patients with diabetes", "patient with diabetes"),
        ("older women", "older woman"),
        ("families", "family"),
        ("movies", "movie"),
        ("fetuses", "fetus"),
        ("houses", "house"),
        ("batches", "batch"),
        ("headaches", "headache"),
    ],
)
def test_the_users_word_has_a_singular(plural, singular):
    assert Wording(plural).case == singular


def test_a_summary_has_a_verdict_on_each_predictor_and_its_limits_name_a_recurring_id(tmp_path):
    columns = random_columns(1, 600) | {"child_id": np.arange(600) // 3, "noise": np.arange(600) % 7 / 10}
    analysis = {"data": write_csv(tmp_path / "a.csv", columns), "model": {"outcome": "y", "terms": ["z", "x", "noise"]}}
    for kind in ("paper", "summary"):
        chosen = decode_analysis(json.dumps(analysis | {"report_look": {"kind": kind}}), tmp_path / "a.json")
        blocks = (each for section in build_document(chosen, Results()).sections for each in section.blocks)
        words = " ".join(each for each in blocks if isinstance(each, str))
        assert "share each value of “child_id”" in words
    assert "were higher with higher x." in words and re.search("no clear association with (z and )?noise", words)
