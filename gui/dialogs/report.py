"""Choosing what a report holds, beside a preview of its pages."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from estimation.errors import InputError, Notice
from estimation.phrases import counted
from estimation.project.analysis import Analysis, SectionName
from estimation.project.reporting import SECTION_TITLES, build_document, chosen_sections, possible_sections
from estimation.project.stage import Results
from estimation.report.document import REPORT_KINDS, Document
from estimation.report.looks import PAGE_POINTS, ReportChoice
from gui.jobs import Worker
from gui.paper.document import Typesetter, page_size
from gui.paper.page import Page
from gui.widgets.basics import column, label, named
from gui.widgets.fields import Picker
from gui.widgets.form import FormDialog
from gui.widgets.pages import PagePreview

_KINDS = [("A paper", "paper"), ("A one-page summary", "summary"), ("The full record", "record")]
_STYLES = [("Medical: odds ratios", "medical"), ("Social science: coefficients", "social")]
_PAUSE_MS = 250  # in typing


class ReportDialog(FormDialog):
    def __init__(self, parent: QWidget, analysis: Analysis, results: Results) -> None:
        """`results` are its own, and gain whatever the preview works out."""
        super().__init__(parent, "Report", confirm="Save…")
        look = analysis.report_look or ReportChoice("record" if analysis.report else "paper")
        self._given, self.results, self._worker = analysis, results, Worker(self)
        self.preview, self._status = PagePreview(), label(role="muted", wrap=True)
        self._start = self.add("Start from", Picker("Start from", _KINDS))
        self._title = self.add("Title", named(QLineEdit(look.title), "Title"))
        self._cases = self.add(
            "Rows are", named(QLineEdit(analysis.cases_are, placeholderText="such as participants"), "Rows are")
        )
        self._groups = self.add("Groups are", QLineEdit(analysis.groups_are, placeholderText="such as patients"))
        self.form.setRowVisible(self._groups, bool(analysis.model and analysis.model.group))
        self._event = self.add(
            "The event is", named(QLineEdit(analysis.event_is, placeholderText="a noun, such as death"), "The event is")
        )
        self._style = self.add("Tables", Picker("Tables", _STYLES))
        self._page = self.add("Page", Picker("Page", [(name, name) for name in PAGE_POINTS]))
        self.kind = self.add("Save as", Picker("Kind of file", [(name, name) for name in REPORT_KINDS]))
        self.kind.remember_as("report kind")
        self._is_grey = self.add("", QCheckBox("Figures in black and white"))
        self._is_grey.setChecked(analysis.figure_style.black_and_white)
        for picker, value in (
            (self._start, look.kind),
            (self._style, analysis.table_style),
            (self._page, page_size(look.page)),
        ):
            picker.show_value(value)
        self.ticks: dict[SectionName, QCheckBox] = {name: QCheckBox(title) for name, title in SECTION_TITLES.items()}
        self.body.addLayout(column(*self.ticks.values(), spacing=2))
        self.body.addWidget(self._status)
        self.put_beside(self.preview)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._rebuild)
        for field in (self._title, self._cases, self._groups, self._event):
            field.textEdited.connect(lambda _: self._timer.start())
        for tick in (*self.ticks.values(), self._is_grey):
            tick.clicked.connect(self._rebuild)
        self._page.picked.connect(self._rebuild)
        for picker in (self._start, self._style):
            picker.picked.connect(lambda _: self._offer_sections(()))
        self._worker.progressed.connect(lambda news: self._status.setText(f"{news[0]}…"))
        self.finished.connect(self._timer.stop)
        self.finished.connect(self._worker.close)
        self._offer_sections(analysis.report)

    def analysis(self) -> Analysis:
        sections = tuple(name for name, tick in self.ticks.items() if tick.isChecked() and not tick.isHidden())
        if not sections and self._start.value != "summary":
            raise InputError("Tick at least one section.")
        usual = self._with_sections(())
        return usual if list(sections) == chosen_sections(usual) else self._with_sections(sections)

    def _with_sections(self, sections: tuple[SectionName, ...]) -> Analysis:
        page = None if self._page.value == page_size(None) else self._page.value
        return replace(
            self._given,
            report=sections,
            report_look=ReportChoice(self._start.value, self._title.text().strip(), page),
            table_style=self._style.value,
            figure_style=replace(self._given.figure_style, black_and_white=self._is_grey.isChecked()),
            cases_are=self._cases.text().strip(),
            groups_are=self._groups.text().strip(),
            event_is=self._event.text().strip(),
        )

    def _offer_sections(self, sections: tuple[SectionName, ...]) -> None:
        analysis = self._with_sections(sections)
        possible, chosen = possible_sections(analysis), chosen_sections(analysis)
        self.form.setRowVisible(self._style, analysis.report_kind != "summary")
        for name, tick in self.ticks.items():
            with QSignalBlocker(tick):
                tick.setVisible(name in possible)
                tick.setChecked(name in chosen)
        self._rebuild()

    def _rebuild(self) -> None:
        try:
            self._worker.start(partial(_typeset, self.analysis(), self.results), self._show_pages, self._show_problem)
        except InputError as error:
            self._show_problem(error)
        else:
            self._status.setText("Preparing the preview…")

    def _show_pages(self, found: tuple[Document, list[Page]]) -> None:
        document, pages = found
        self.preview.show_pages(pages)
        self._title.setPlaceholderText(document.title if not self._title.text() else "")
        self._status.setText(f"{counted(len(pages), 'page')}, as in the PDF.")
        self.notices.show_notices(list(map(Notice, document.omitted)))

    def _show_problem(self, error: Exception) -> None:
        self._worker.cancel()
        self.preview.show_pages([])
        self._status.clear()
        if not isinstance(error, InputError):
            raise error
        self.notices.show_notices([], InputError(str(error)))


def _typeset(analysis: Analysis, results: Results) -> tuple[Document, list[Page]]:
    document = build_document(analysis, results)
    return document, Typesetter(document).pages()
