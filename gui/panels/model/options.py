"""The folded options: intervals, method and draws."""

from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFormLayout, QWidget

from estimation.model.inference import chosen_inference
from estimation.model.spec import Model
from estimation.project import edits, stages
from estimation.report.numbers import level
from gui.session import Session
from gui.widgets.basics import column, holding, label, row, tip, tool
from gui.widgets.fields import NumberField, Picker

_LEVELS = (0.8, 0.9, 0.95, 0.99, 0.999)


class Options(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._help: dict[QObject, str] = {}
        self._reasons: dict[QObject, str] = {}
        self._shown: tuple[Any, ...] = ()
        self._form = QFormLayout()
        self._form.setVerticalSpacing(4)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

        self.confidence = Picker("Confidence")
        self.confidence.picked.connect(lambda share: session.set(confidence=share))
        self._add(self.confidence, "How sure each interval is to hold the true value.")
        self.interval = Picker("Intervals", [("Wald", False), ("Profile likelihood", True)])
        self.interval.picked.connect(lambda on: session.edit(edits.set_profiles(session.analysis, on)))
        self._add(self.interval, "Profile intervals follow the likelihood and are better with few events.")
        self.method = Picker("Method", [("Automatic", "auto"), ("Firth", "firth")])
        self.method.picked.connect(lambda method: session.apply(replace(self._model, method=method)))
        self._add(
            self.method,
            "Automatic is maximum likelihood, or Firth’s penalised method if the data are separated.",
        )
        self.draws = NumberField("Draws", limits=(100, 100_000), whole=True)
        self.draws.entered.connect(lambda count: session.set(draws=count))
        self._add(self.draws, "How many sets of coefficients are drawn for the histogram.")
        self.seed = NumberField("Seed", limits=(0, 10**9), whole=True)
        self.seed.entered.connect(lambda seed: session.set(seed=seed))
        self._add(self.seed, "The same seed gives the same draws, imputations, resamples and held-out rows.")

        self.hint = label("Point at an option to see what it does.", "muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.hint.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        self._body = holding(column(self._form, self.hint))
        self._body.hide()
        self.fold = tool("Options", self._toggle)
        self.fold.setText("▸ Options")
        self.setLayout(column(row(self.fold, None), self._body))

    @property
    def _model(self) -> Model:
        assert self._session.analysis.model
        return self._session.analysis.model

    def show_choices(self) -> None:
        analysis, fit = self._session.analysis, self._session.value(stages.FIT)
        model, profile = analysis.model, stages.wants_profile(analysis)
        self._body.setEnabled(model is not None)
        if model is None:
            return
        inference = fit.inference if fit else chosen_inference(model)
        state = (model, inference, profile, analysis.confidence, analysis.draws, analysis.seed)
        if state == self._shown:
            return
        self._shown = state
        levels = sorted({*_LEVELS, analysis.confidence})
        self.confidence.show_options([(level(each), each) for each in levels], analysis.confidence)
        self.interval.show_value(inference.uses_profiles(profile) and inference.offers("profiles"))
        self._forbid(self.interval, {True: inference.why_not("profiles"), False: inference.why_not("wald_intervals")})
        self.method.show_value(model.method)
        alone = "" if model.terms else "A single proportion needs no penalty."
        self._forbid(self.method, {"firth": inference.why_not("firth") or alone})
        self.draws.show_value(analysis.draws)
        self.seed.show_value(analysis.seed)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn):
            self.hint.setText(self._reasons.get(watched) or self._help[watched])
        return False

    def _add(self, control: QWidget, help: str) -> None:
        self._help[control] = help
        control.setAccessibleDescription(help)
        control.installEventFilter(self)
        title = label(control.accessibleName())
        title.setToolTip(tip(help))
        self._form.addRow(title, control)

    def _forbid(self, picker: Picker, reasons: dict[Any, str]) -> None:
        for value, reason in reasons.items():
            picker.forbid(value, reason)
        self._reasons[picker] = " ".join(filter(None, reasons.values()))

    def _toggle(self) -> None:
        self._body.setVisible(self._body.isHidden())
        self.fold.setText("▸ Options" if self._body.isHidden() else "▾ Options")
