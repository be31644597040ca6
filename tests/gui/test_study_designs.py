import pypdf
import pytest
from builders import EXAMPLES, write_csv
from PySide6.QtWidgets import QAbstractButton

from estimation.model.spec import Survey
from estimation.project import stages
from gui.widgets.veil import is_out_of_date


def test_a_survey_from_the_raw_file_to_the_report(app, tmp_path):
    app.open(EXAMPLES / "schools.csv")
    app.pick("Outcome", "sch.wide")
    app.pick("Rows", "Counts")
    app.pick("Count", "pw")
    app.click("It is a survey weight")
    app.pick("Strata", "stype")
    assert app.session.analysis.model.survey == Survey("pw", "stype") and "82.8%" in app.answer
    app.tick("meals")
    assert "survey-weighted" in app.space.estimates.title.text() and "t" in app.rows()["meals"]
    app.tab("Study")
    assert app.page("Can I trust the intervals?").veil.is_covering
    app.answer_files(saving=tmp_path / "report.html")
    app.click("Report")
    app.pick("Kind of file", "Web page")
    app.click("Save…")
    assert "3 strata" in (tmp_path / "report.html").read_text("utf-8")


def test_matched_sets_are_one_click_from_the_question(app):
    app.open(EXAMPLES / "infertility.csv")
    app.pick("Outcome", "case")
    app.tick("spontaneous", "induced", "stratum")
    app.menu("How stratum enters the model", "Treat as categories")
    app.click("Matched sets")
    assert app.rows()["spontaneous"]["Odds ratio"] == "7.29" and "Intercept" not in app.rows()
    assert app.space.prediction.number.text() == "7.29"
    app.type("spontaneous", "2")
    assert app.space.prediction.number.text() == "53.08"
    app.tab("Sets")
    assert app.rows("Matched sets")["1"]["Sets"] in ("82", "1")
    with pytest.raises(AssertionError):
        app.find(QAbstractButton, "Explore the likelihood")


def test_groups_with_either_model(app):
    app.example("Cattle herds")
    app.pick("y axis", "SD between groups")
    assert app.session.value(stages.SURFACE).y[0] >= 0
    app.tab("Effects", "Between groups")
    assert "0.65 (95% profile interval 0.35 to 1.11" in app.notices
    app.pick("Errors", "Grouped by herd")
    assert app.space.effects.views.currentIndex() == 0 and app.session.value(stages.FIT).inference.clusters == 15


def test_a_random_intercept_for_single_cases(app):
    app.example("California schools")
    app.pick("Rows", "Several per")
    app.pick("Group", "dnum")
    app.pick("Model", "Random intercept")
    model = app.session.analysis.model
    assert (model.survey, model.random_intercept) == (
        None,
        "dnum",
    ) and "random intercept" in app.space.estimates.title.text()


def test_a_case_control_study_has_probabilities_only_with_a_prevalence(app, tmp_path):
    write_csv(tmp_path / "a.csv", {"ill": [1] * 50 + [0] * 50, "smoker": [1] * 30 + [0] * 20 + [1] * 10 + [0] * 40})
    app.open(tmp_path / "a.csv")
    app.pick("Outcome", "ill")
    app.tick("smoker")
    app.pick("Rows", "Sampled by outcome")
    assert app.space.prediction.number.text() == "6.00"
    app.type("Prevalence, %", "1")
    assert app.space.prediction.number.text() == "0.50%"
    app.type("Prevalence, %", "")
    assert app.session.analysis.model.prevalence is None


def test_a_design_that_waits_for_its_column_gives_no_results_to_send(births):
    births.pick("Rows", "Several per")
    assert is_out_of_date(births.result_view("Coefficient table"))
    births.click("Report")
    assert "choose the Group column" in births.dialog.text()
    births.dialog.accept()
    births.pick("Rows", "One per case")
    assert not is_out_of_date(births.result_view("Coefficient table"))


def test_a_control_becomes_the_reference_in_one_click(app, tmp_path):
    write_csv(tmp_path / "a.csv", {"ill": [1] * 50 + [0] * 50, "arm": ["drug", "placebo", "placebo"] * 33 + ["drug"]})
    app.open(tmp_path / "a.csv")
    app.pick("Outcome", "ill")
    app.tick("arm")
    app.click("Compare with placebo")
    assert app.session.value(stages.FIT).names[1] == "arm[drug]" and "control" not in app.notices


def test_cases_and_controls_are_added_up_in_one_click(app, tmp_path):
    write_csv(tmp_path / "a.csv", {"ill": [3, 9, 20, 31, 12], "well": [40, 35, 22, 8, 17], "dose": [0.5, 1, 2, 4, 1.5]})
    app.open(tmp_path / "a.csv")
    app.pick("Outcome", "ill")
    assert "Events out of a total" in app.notices
    app.pick("Rows", "Events out of")
    app.pick("Total", "well")
    app.click("well counts the non-events")
    assert (app.session.value(stages.SAMPLE).events, app.session.value(stages.SAMPLE).observations) == (75, 197)


def test_a_column_named_like_a_sampling_weight_is_offered_and_the_paper_has_the_prevalence(app):
    app.open(EXAMPLES / "schools.csv")
    app.pick("Outcome", "sch.wide")
    app.click("It is a survey weight")
    interval = app.answer.partition("interval ")[2].rstrip(").")
    app.tick("meals")
    app.tab("Effects", "In words")
    assert f"was 82.8% (95% CI {interval})" in app.page("In words").text.toPlainText()


def test_a_trial_with_repeated_visits_counts_its_patients(app, tmp_path):
    patient = [at // 3 for at in range(90)]
    write_csv(
        tmp_path / "a.csv",
        {"ill": [at % 7 < 3 for at in range(90)], "arm": ["ab"[at < 12] for at in patient], "who": patient},
    )
    app.open(tmp_path / "a.csv")
    app.pick("Outcome", "ill")
    app.tick("arm")
    app.menu("How arm enters the model", "It was randomised")
    app.pick("Rows", "Several per")
    app.pick("Group", "who")
    app.answer_files(saving=tmp_path / "paper.pdf")
    app.click("Report")
    app.type("Groups are", "patients")
    app.pick("Kind of file", "PDF")
    app.click("Save…")
    words = "".join("".join(page.extract_text().split()) for page in pypdf.PdfReader(tmp_path / "paper.pdf").pages)
    assert all(each in words for each in ("Patientswereassigned", "from30patients", "from18patients", "from12patients"))
