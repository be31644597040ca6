"""From data to the table, the surface and the histogram."""

import threading
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from builders import EXAMPLES
from driver import LEFT
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QSlider, QTableView, QWidget

from estimation.analysis.profile_curve import ProfileCurve
from estimation.model import fit as fitting
from estimation.progress import checkpoint
from estimation.project import stages
from resources.examples import PRESETS, REAL


def views(app):
    kinds = {"coefficient-table": QTableView, "likelihood-surface": QWidget, "draws-histogram": QWidget}
    return [app.window.findChild(kind, name) for name, kind in kinds.items()]


def test_from_a_file_to_all_three_views(app):
    app.open(EXAMPLES / "births.csv")
    assert app.space.data.grid.model.rowCount() == 189
    app.pick("Outcome", "low")
    app.tick("age", "lwt", "race", "smoke", "ht", "ui")
    app.menu("How race enters the model", "Treat as categories")
    table, surface, histogram = views(app)
    assert all(view.isVisible() for view in (table, surface, histogram))
    # From glm in R 4.5
    race = app.rows()["race: 2 vs 1"]
    assert (race["Estimate"], race["SE"], race["p"], race["Odds ratio"]) == ("1.281", "0.527", "0.015", "3.60")
    assert "AIC 219.95" in app.result_view("Coefficient table").notes.text()
    assert surface.shown.names == ("age", "lwt") and not surface.veil.is_covering
    app.type("age", "25")
    app.type("lwt", "120")
    app.pick("race", "2")
    assert "is 33.3%" in app.space.prediction.sentence.text()
    assert len(histogram.figure.series[0].draws) == 1000


@pytest.mark.parametrize("example", REAL + PRESETS, ids=lambda example: example.file)
def test_every_example_opens_with_its_views(app, example):
    app.click(example.title)
    table, surface, histogram = views(app)
    assert table.model().rowCount() > 1 and surface.shown and histogram.figure.series
    is_simulated = example in PRESETS
    assert (
        ("Truth" in next(iter(app.rows().values()))) == is_simulated == (histogram.figure.series[0].truth is not None)
    )


def test_a_dropped_file_opens(app):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(EXAMPLES / "shuttle.csv")])
    app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier))
    app.settle()
    assert app.space.data.grid.model.rowCount() == 24


def test_event_reference_interaction_and_confidence(app):
    app.example("Titanic")
    before = app.rows()["Age"]
    app.pick("Event", "no")
    assert app.rows()["Age"]["Estimate"] == before["Estimate"].removeprefix("−")
    app.menu("How passengerClass enters the model", "3rd")
    app.menu("Add an interaction", "sex ×", "passengerClass")
    assert "Sex: female vs male × Class: 1st vs 3rd" in app.rows()
    assert "263 rows were left out for missing values: age in 263" in app.notices
    app.click("Options")
    app.pick("Confidence", "90%")
    assert "90% CI" in app.rows()["Age"]
    app.click("Remove sex × passengerClass")
    assert len(app.rows()) == 5


def test_a_proportion_leads_with_wilson_and_explains_no_draws(app, tmp_path):
    (tmp_path / "none.csv").write_text("ill,age\n" + "".join(f"no,{age}\n" for age in range(20)))
    app.open(tmp_path / "none.csv")
    app.pick("Outcome", "ill")
    assert next(iter(app.rows().items()))[0] == "Wilson"
    assert app.rows()["Wilson"]["95% CI"] == "0.0% to 16.1%"
    _, curve, histogram = views(app)
    assert isinstance(curve.shown, ProfileCurve) and "standard error is zero" in histogram.veil.message
    app.tick("age")
    assert "nothing for predictors to explain" in app.notices


def test_the_surface_follows_its_controls(births):
    table, surface, _ = views(births)
    births.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(5, 0)).center())
    births.settle()
    assert surface.shown.names == ("race[black]", "smoke")
    items = len(surface.item.items)
    for overlay in ("Wald ellipse", "Solver", "Coefficient draws"):
        births.menu("Show", overlay)
    assert len(surface.item.items) == items + 4
    surface.canvas.scene().sigMouseMoved.emit(surface.item.vb.sceneBoundingRect().center())
    assert "log-likelihood −103.9" in births.space.surface.footer.text()
    width = np.ptp(surface.shown.x)
    births.qtbot.keyClicks(surface, "+")
    births.qtbot.waitUntil(lambda: np.ptp(surface.shown.x) == pytest.approx(0.7 * width))
    births.click("Reset zoom")
    assert np.ptp(surface.shown.x) == pytest.approx(width)
    births.menu("Show", "Other coefficients fixed")
    assert surface.shown.kind == "slice" and "not confidence regions" in births.space.surface.footer.text()
    births.pick("y axis", "None")
    assert surface.shown.name == "race[black]"


def test_the_histogram_is_live_and_flags_extrapolation(births):
    panel = births.space.prediction
    before = panel.plot.figure.series[0].estimate
    births.qtbot.keyClick(births.find(QSlider, "lwt slider"), Qt.Key.Key_End)
    assert panel.plot.figure.series[0].estimate < before  # without waiting for the worker
    births.type("age", "70")
    assert "extrapolation: age (the data run from 14 to 45)" in panel.detail.text()
    births.type("age", "1,250")
    assert "two ways" in births.find(QLineEdit, "age").toolTip()


def test_tables_and_plots_leave_the_window(births, tmp_path):
    births.click("Copy the table, for a spreadsheet or a document")
    data = QApplication.clipboard().mimeData()
    assert data.text().splitlines()[3].split("\t")[:4] == ["Mother’s age", "", "-0.021", "0.035"]
    assert data.html().count("<tr>") == 10
    for kind in ("PNG", "SVG"):
        births.answer_files(saving=tmp_path / "plot")
        births.menu("Copy or save: Likelihood surface", "Save the figure")
        births.pick("Kind of file", kind)
        births.click("Save…")
    assert QImage(str(tmp_path / "plot.png")).width() > 1000
    assert "95% region" in "".join(ET.parse(tmp_path / "plot.svg").getroot().itertext()).replace("\xa0", " ")
    births.menu("More about the predictions", "Copy picture")
    assert not QApplication.clipboard().image().isNull()


def test_simulating_and_saving_as_csv(app, tmp_path):
    app.click("Simulate data")
    app.type("Rows", "400")
    app.click("Add a predictor")
    app.pick("Distribution", "Categorical", index=2)
    app.type("True coefficient", "0.5; -1", index=2)
    app.click("Add an interaction")
    app.click("Add a correlation")
    app.click("Simulate")
    truths = {name: row["Truth"] for name, row in app.rows().items()}
    assert (truths["x3: C vs A"], truths["x1 × x2"], truths["Intercept"]) == ("−1.000", "0.500", "0.000")
    app.tab("Cross-check")
    assert "They agree" in app.result_view("Cross-check").notes.text()
    app.answer_files(saving=tmp_path / "simulated")
    app.menu("Save", "Save the data")
    assert len((tmp_path / "simulated.csv").read_text().splitlines()) == 401


def test_bad_input_gets_a_message_and_the_work_stays(births, tmp_path):
    table = births.rows()
    (tmp_path / "empty.csv").write_text("")
    births.open(tmp_path / "empty.csv")
    assert "empty" in births.dialog.text()
    births.click("OK")
    births.pick("Outcome", "bwt")
    assert "131 different values" in births.notices and births.page("Table").veil.is_covering
    births.click("Undo")
    assert births.rows() == table and not births.page("Table").veil.is_covering


@pytest.fixture
def gate(monkeypatch):
    """Holds every fit on the worker until it is opened or the fit is cancelled."""
    gate, find_rank = threading.Event(), fitting.find_rank

    def held(*arguments):
        assert threading.current_thread() is not threading.main_thread()
        while not gate.wait(0.005):
            checkpoint()
        return find_rank(*arguments)

    monkeypatch.setattr(fitting, "find_rank", held)
    return gate


def test_a_newer_change_supersedes_a_running_job(births, gate):
    births.tick("ui", settle=False)
    assert births.page("Table").veil.is_covering and births.session.value(stages.FIT) is None
    births.tick("ui", "ftv", settle=False)
    gate.set()
    births.settle()
    assert "Visits in the first trimester" in births.rows() and "Uterine irritability" not in births.rows()


def test_cancel_and_resume(births, gate):
    births.tick("ui", settle=False)
    births.qtbot.waitUntil(births.window.status.cancel.isVisible)
    births.click("Cancel")
    assert births.page("Table").veil.message == "Cancelled"
    gate.set()
    births.click("Resume")
    assert "Uterine irritability" in births.rows()


def test_closing_in_mid_job_ends_the_worker(births, gate):
    births.tick("ui", settle=False)
    births.window.close()
    births.click("Don’t save", settle=False)
    assert not births.window.isVisible()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("worker")]


def test_help_opens_at_the_current_tab(births):
    births.tab("Checks")
    births.click("Help")
    assert births.dialog.text.toPlainText().startswith("Checking a model")
    for place in range(births.dialog.contents.count()):
        births.dialog.contents.setCurrentRow(place)
        assert births.dialog.text.toPlainText().startswith(births.dialog.contents.currentItem().text())


def test_every_control_has_a_name(births):
    kinds = (QAbstractButton, QComboBox, QLineEdit, QSlider, QTableView)
    controls = [each for kind in kinds for each in births.space.findChildren(kind)]
    own = [each for each in controls if each.focusPolicy() != Qt.FocusPolicy.NoFocus]
    assert len(own) > 60
    assert [each for each in own if not (each.accessibleName() or getattr(each, "text", str)())] == []
