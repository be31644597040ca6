"""The predicted probability: scenarios, the histogram of their draws, and the result in a sentence."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QLineEdit, QMenu

from estimation.analysis.predictions import Predictions, difference, draws_table, risk_ratio
from estimation.errors import InputError
from estimation.project import edits, stages
from estimation.project.stage import Stage
from estimation.report import sentences
from estimation.report.numbers import level
from estimation.report.writers.data import save_table
from gui.panel import Panel
from gui.plots.histogram import HistogramPlot, Series
from gui.session import Session
from gui.widgets.basics import ElidedLabel, add_action, column, holding, label, row, tool, with_menu
from gui.widgets.fields import Picker
from gui.widgets.form import FormDialog
from gui.widgets.prompts import ask_save_file
from gui.widgets.scenario_editor import ScenarioEditor


class PredictionPanel(Panel):
    def __init__(self, session: Session, upright: bool = False) -> None:
        """An upright panel is the narrow one that stands beside the effect curves."""
        super().__init__(session)
        self.plot = HistogramPlot("Histogram of prediction draws")
        self.plot.setObjectName("draws-beside-curves" if upright else "draws-histogram")
        self.editor = ScenarioEditor()
        self.editor.value_changed.connect(lambda change: session.set_scenario_value(*change))
        self.scenario = Picker("Scenario")
        self.scenario.picked.connect(lambda place: session.set("choose", current_scenario=place))
        self.question = Picker("What the histogram shows", letters=18)
        self.question.picked.connect(lambda _: self.refresh())
        self.add = tool("Add a scenario", self._add, help="Set a second case beside this one, and compare the two")
        self.sentence = label(wrap=True)
        self.detail = label(role="muted", wrap=True)
        menu = with_menu(tool("More about the predictions", picture="more"), self._fill_menu)
        top = row(
            (ElidedLabel("Predicted probability", "heading"), 1),
            *[self.question] * (not upright),
            self.add,
            menu,
            spacing=2,
        )
        self._controls = holding(column(self.scenario, (self.editor, 1), spacing=4))
        words = column(self.sentence, self.detail, spacing=0)
        if upright:
            self.setLayout(column(top, (self._controls, 4), self.question, (self.plot, 5), words, margin=9, spacing=4))
        else:
            self._controls.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 24)
            self.setLayout(column(top, (row(self._controls, (self.plot, 1)), 1), words, margin=12, spacing=4))

    def wanted(self) -> Sequence[Stage[Any]]:
        found = self.session.value(stages.PREDICTIONS)
        rows = found.profiled(stages.wants_profile(self.session.analysis)) if found else []
        is_profiled = any(row is not None for row in rows)
        return [stages.PREDICTIONS, stages.PREDICTION_PROFILES] if is_profiled else [stages.PREDICTIONS]

    def refresh(self) -> None:
        session, analysis = self.session, self.session.analysis
        found, has_terms = session.value(stages.PREDICTIONS), bool(analysis.model and analysis.model.terms)
        self.cover(
            self.plot.veil,
            stages.PREDICTIONS,
            say_why=bool(session.value(stages.FIT) or (session.value(stages.SAMPLE) and not has_terms)),
        )
        self._controls.setVisible(has_terms)
        self.add.setVisible(has_terms)
        for words in (self.sentence, self.detail):
            words.setEnabled(found is not None)
            if session.error(stages.PREDICTIONS):
                words.clear()
        if found is None:
            self.is_new("plot", None)
            return
        names = [name for name, _ in edits.named_scenarios(analysis)][: None if has_terms else 1]
        place = min(analysis.scenario_place, len(names) - 1)
        self.scenario.show_options([(name, at) for at, name in enumerate(names)], place)
        self.scenario.setVisible(len(names) > 1)
        self._offer_questions(names, place)
        profiles = session.value(stages.PREDICTION_PROFILES) if stages.PREDICTION_PROFILES in self.wanted() else None
        truth = session.value(stages.TRUTH)
        if not self.is_new("plot", found, profiles, truth, names, place, self.question.value):
            return
        fit = found.draws.fit
        self.editor.show_values(
            [fit.sample.variables[name] for name in fit.predictors],
            found.draws.flags,
            found.each[place].values,
        )
        if self.question.value:
            self._show_contrast(found, names, place, *self.question.value)
            return
        self.plot.show_predictions(found, names, profiles, truth)
        current = found.each[place]
        text = sentences.prediction_sentence(fit, current, found.confidence, profiles[place] if profiles else None)
        self.sentence.setText(f"{names[place]}: {text}" if len(names) > 1 else text)
        self.detail.setText(sentences.outside_sentence(fit, current) or sentences.draws_sentence(fit, current))

    def _offer_questions(self, names: list[str], place: int) -> None:
        others = [(at, name) for at, name in enumerate(names) if at != place]
        options = [(f"{kind} vs {name}", (kind, at)) for kind in ("Difference", "Risk ratio") for at, name in others]
        chosen = self.question.value
        if chosen and chosen not in [value for _, value in options]:
            chosen = (chosen[0], others[0][0]) if others else None
        self.question.show_options([("Probabilities", None), *options], chosen)
        self.question.setVisible(bool(others))

    def _show_contrast(self, found: Predictions, names: list[str], place: int, kind: str, base: int) -> None:
        first, second, fit = found.each[base], found.each[place], found.draws.fit
        is_ratio, series = kind == "Risk ratio", []
        text = f"{first.reason or second.reason} The two cannot be compared."
        if first.estimate and second.estimate:
            contrast = (risk_ratio if is_ratio else difference)(found, first.estimate, second.estimate)
            series = [Series(kind, place, contrast.draws, contrast.estimate, contrast.interval)]
            text = sentences.contrast_sentence(found, contrast, names[place], names[base], is_ratio)
        title = "Risk ratio" if is_ratio else "Difference, in percentage points"
        self.plot.show_series(series, title, f"{level(found.confidence)} interval", not is_ratio, float(is_ratio))
        self.sentence.setText(text)
        self.detail.setText(sentences.outside_sentence(fit, second) or sentences.outside_sentence(fit, first))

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
            self.session.save(path, lambda: save_table(draws_table(found, names), path))
