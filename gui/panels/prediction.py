"""The predicted probability: scenarios, the histogram of their draws, and the result in a sentence."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLineEdit, QMenu

from estimation.analysis.contrasts import Against, ContrastKind, draws_table
from estimation.errors import InputError
from estimation.project import edits, stages
from estimation.project.views import views_at
from estimation.project.views.histogram import compared_with, scenario_names
from estimation.report.document import Shown
from estimation.report.figures import DrawsFigure
from estimation.report.writers.data import save_table
from gui.page import Page
from gui.plots.plot import Plot
from gui.session import Session
from gui.widgets.basics import ElidedLabel, add_action, column, holding, label, named, row, tool, with_menu
from gui.widgets.enlarge import Enlarger
from gui.widgets.fields import Picker
from gui.widgets.form import FormDialog
from gui.widgets.prompts import ask_save_file
from gui.widgets.scenario_editor import ScenarioEditor

_CONTRASTS: dict[ContrastKind, str] = {"difference": "Difference", "risk_ratio": "Risk ratio"}


class PredictionPanel(Page):
    is_beside_notes = True
    lesson_wanted = Signal()

    def __init__(self, session: Session, upright: bool = False) -> None:
        """An upright panel is the narrow one that stands beside the effect curves."""
        super().__init__(session, *views_at("prediction"))
        self.plot = Plot("Histogram of prediction draws")
        self.plot.setObjectName("draws-beside-curves" if upright else "draws-histogram")
        self.veil, self._is_upright = self.plot.veil, upright
        self.editor = ScenarioEditor()
        self.editor.value_changed.connect(lambda change: session.set_scenario_value(*change))
        self.scenario = Picker("Scenario")
        self.scenario.picked.connect(lambda place: session.set("choose", current_scenario=place))
        self.question = Picker("What the histogram shows", letters=18)
        self.question.picked.connect(lambda against: session.set(against=against))
        self.add = tool("Add a scenario", self._add, help="Set a second case beside this one, and compare the two")
        self.sentence = label(wrap=True)
        self.detail = label(role="small", wrap=True)
        self.number, self.interval = label(role="figure"), label(role="muted", wrap=True)
        self._lead = holding(row(self.number, (self.interval, 1), spacing=10))
        menu = with_menu(tool("More about the predictions", picture="more"), self._fill_menu)
        self._title = ElidedLabel(role="heading")
        top = row((self._title, 1), self.add, menu, spacing=2)
        self._controls = holding(column(self.scenario, (self.editor, 1), spacing=4))
        words = column(self.sentence, self.detail, spacing=0)
        if upright:
            self.setLayout(
                column(top, (self._controls, 4), self.question, self._lead, (self.plot, 5), words, margin=9, spacing=4)
            )
        else:
            self.enlarger = Enlarger("the histogram")
            self._lesson = lesson = tool(
                "Explore", self.lesson_wanted.emit, help="Watch the draws become this histogram"
            )
            top.insertWidget(2, named(lesson, "Explore the draws"))
            top.addWidget(self.enlarger)
            figure = column(self.question, self._lead, (self.plot, 1), spacing=0)
            self.setLayout(column(top, (row(self._controls, (figure, 1), spacing=10), 1), words, margin=14, spacing=3))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self._is_upright:
            digit = self.fontMetrics().horizontalAdvance("0")
            self._controls.setFixedWidth(min(max(self.width() // 3, 22 * digit), 64 * digit))

    def show_controls(self) -> None:
        analysis, names = self.session.analysis, scenario_names(self.session.analysis)
        self._controls.setVisible(not analysis.is_proportion)
        self.add.setVisible(not analysis.is_proportion)
        for words in (self.number, self.interval, self.sentence, self.detail):
            words.setEnabled(self.known.has(stages.PREDICTIONS) and not self.session.unfinished)
            if self.session.error(stages.PREDICTIONS):
                words.clear()
        place = min(analysis.scenario_place, len(names) - 1)
        self.scenario.show_options([(name, at) for at, name in enumerate(names)], place)
        self.scenario.setVisible(len(names) > 1)
        others = [(at, name) for at, name in enumerate(names) if at != place]
        options = [
            (f"{title} vs {name}", Against(kind, at)) for kind, title in _CONTRASTS.items() for at, name in others
        ]
        has_chances, other = self.session.offers("probabilities"), compared_with(analysis)
        if has_chances:
            self.question.show_options([("Probabilities", None), *options], analysis.contrast)
        else:
            odds = [(f"Odds ratio vs {name}", Against("risk_ratio", at)) for at, name in others]
            self.question.show_options(odds, Against("risk_ratio", other or 0))
        self._title.setText("Predicted probability" if has_chances else "Odds ratio of a scenario")
        if not self._is_upright:
            self._lesson.setVisible(self.session.offers("lessons"))
        self.question.setVisible(bool(others))

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        found = self.known.get(stages.PREDICTIONS)
        fit, current = found.draws.fit, found.each[self.session.analysis.scenario_place]
        self.editor.show_values(fit, current.values)
        figure = next(each for each in blocks if isinstance(each, DrawsFigure))
        self.plot.show_figure(figure)
        self.number.setText(figure.lead[0])
        self.interval.setText(figure.lead[1])
        self._lead.setVisible(any(figure.lead))
        self.sentence.setVisible(not any(figure.lead))
        sentence, *details = (each for each in blocks if isinstance(each, str))
        self.sentence.setText(sentence)
        self.number.setAccessibleDescription(sentence)
        self.detail.setText(" ".join(details))

    def _add(self) -> None:
        self.session.add_scenario(edits.named_scenarios(self.session.analysis)[self.session.analysis.scenario_place][1])

    def _fill_menu(self, menu: QMenu) -> None:
        session, place = self.session, self.session.analysis.scenario_place
        named = edits.named_scenarios(session.analysis)

        def put(*scenario: tuple[str, dict[str, str | float]]) -> None:
            session.edit(edits.set_scenarios(session.analysis, [*named[:place], *scenario, *named[place + 1 :]]))

        def rename() -> None:
            def read() -> str:
                name = field.text().strip()
                if not name or name in [other for at, (other, _) in enumerate(named) if at != place]:
                    raise InputError("Each scenario needs a name of its own.")
                return name

            dialog = FormDialog(self, "Name the scenario")
            field = dialog.add("Name", QLineEdit(named[place][0]))
            field.selectAll()
            dialog.ask(read, lambda name: put((name, named[place][1])))

        self.plot.fill_menu(menu)
        add_action(menu, "Save the draws as CSV…", self._save_draws).setEnabled(not self.plot.veil.is_covering)
        menu.addSeparator()
        add_action(menu, "Go back to typical values", lambda: put((named[place][0], {})))
        add_action(menu, "Rename this scenario…", rename)
        add_action(menu, "Remove this scenario", put).setEnabled(len(named) > 1)

    def _save_draws(self) -> None:
        found = self.session.value(stages.PREDICTIONS)
        names = [name for name, _ in edits.named_scenarios(self.session.analysis)]
        if found and (path := ask_save_file(self, "Save the draws", "draws", {"CSV file": ".csv"})):
            self.session.writing.save(path, lambda: save_table(draws_table(found, names), path))
