"""The dialogs of figures and reports."""

import pypdf
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QLineEdit

from estimation.project import stages
from estimation.project.archive import read_project


def written(page):
    return " ".join(each.text for each in page.labels)


def test_a_figure_follows_its_dialog_and_the_project_keeps_the_choices(births, tmp_path):
    births.tab("Forest plot")
    births.menu("Copy or save: Forest plot", "Save the figure")
    births.pick("Size", "One column")
    births.type("Bottom axis", "Odds of a light baby")
    births.type("Bottom axis from", "0")
    births.type("Bottom axis to", "100")
    births.click("Save…")
    assert "start above zero" in births.notices
    births.type("Bottom axis from", "0.01")
    births.click("Black and white")
    (page,) = births.dialog.preview.pages
    assert "Odds of a light baby" in written(page) and {"0.01", "0.1"} & {each.text for each in page.labels}
    births.answer_files(saving=tmp_path / "forest")
    births.click("Save…")
    image = QImage(str(tmp_path / "forest.png"))
    assert image.width() == round(85 / 25.4 * 300) and image.allGray()
    births.answer_files(saving=tmp_path / "births")
    births.menu("Save", "Save project")
    kept = read_project(tmp_path / "births.logitlab").analysis
    (texts,) = kept.figure_texts.values()
    assert (kept.figure_style.width, texts.x_title, texts.x_range) == (85, "Odds of a light baby", (0.01, 100))


def test_a_summary_is_previewed_in_the_users_words_without_fitting_again(births, tmp_path, monkeypatch, qtbot):
    monkeypatch.setitem(vars(stages.FIT), "compute", None)
    births.click("Report")
    births.pick("Start from", "A one-page summary")
    births.type("Title", "Light babies")
    births.type("Rows are", "mothers")
    preview = births.dialog.preview
    qtbot.waitUntil(lambda: len(preview.pages) == 1 and "189 mothers" in written(preview.pages[0]), timeout=30_000)
    births.pick("Kind of file", "PDF")
    births.answer_files(saving=tmp_path / "summary")
    births.click("Save…")
    (page,) = pypdf.PdfReader(tmp_path / "summary.pdf").pages
    assert "".join(page.extract_text().split()).startswith("Lightbabies")
    assert "189 mothers" in births.space.estimates.title.text()


def test_one_end_of_an_axis_is_enough_and_the_kind_of_file_is_remembered(births, tmp_path):
    births.tab("Forest plot")
    births.menu("Copy or save: Forest plot", "Save the figure")
    births.type("Bottom axis to", "100")
    births.pick("Kind of file", "PDF")
    births.answer_files(saving=tmp_path / "forest")
    births.click("Save…")
    (texts,) = births.session.analysis.figure_texts.values()
    assert 0 < texts.x_range[0] < 1 and texts.x_range[1] == 100
    births.menu("Copy or save: Forest plot", "Save the figure")
    assert births.dialog.kind.value.startswith("PDF")


def test_words_typed_just_before_saving_start_no_preview_afterwards(births, monkeypatch, qtbot):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (qtbot.wait(400), ("", ""))[1])
    births.click("Report")
    qtbot.keyClicks(births.find(QLineEdit, "Title"), "Late")
    births.click("Save…")
    assert births.session.analysis.report_look.title == "Late"
