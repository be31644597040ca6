import pytest
from builders import EXAMPLES
from PySide6.QtWidgets import QAbstractButton

from estimation.project import stages
from gui.widgets.tick_list import LABEL


def remark(app, name):
    return app.space.model.predictors._items[name].data(0, LABEL)


def test_a_real_cohort_is_imputed_in_one_click_and_reopens_the_same(app, tmp_path):
    app.open(EXAMPLES / "titanic.csv")
    app.pick("Outcome", "survived")
    app.tick("sex")
    assert remark(app, "age") == "would cost 263 rows"
    app.tick("age")
    assert remark(app, "age") == "costs 263 rows" and "20% of the rows" in app.notices
    app.menu("Missing", "Compare complete")
    assert app.rows("Complete and incomplete rows")["survived, n (%)"]["Left out (n = 263)"] == "73 (27.8%)"
    app.tab("Results")
    app.click("Impute them")
    assert (
        "1,309 of 1,309 rows" in app.space.estimates.title.text()
        and app.space.model.missing.choice.text().startswith("Imputed 20")
    )
    app.menu("Missing", "Impute with options")
    app.tick_levels("passengerClass", among="Auxiliary columns")
    app.click("Impute")
    sample, before = app.session.value(stages.SAMPLE), app.rows()
    app.type("age", "40")
    assert app.session.value(stages.SAMPLE) is sample
    app.tab("Checks", "Imputation")
    assert (
        "where it was imputed" in app.notices
        and 0.05 < float(app.rows("Missing information")["age"]["Missing information"]) < 0.6
    )
    app.tab("Compare")
    assert app.rows("Models side by side")["Rows used"] == {"Current model": "1,309", "Complete rows": "1,046"}
    app.answer_files(saving=tmp_path / "kept.logitlab")
    app.menu("Save", "Save project as")
    app.example("Low birth weight")
    with pytest.raises(AssertionError):
        app.find(QAbstractButton, "Missing")
    app.open(tmp_path / "kept.logitlab")
    assert app.rows() == before
