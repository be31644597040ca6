"""Editing the coefficients that data are simulated from, starting from a fitted model's."""

from PySide6.QtWidgets import QFormLayout, QWidget

from estimation.analysis.study.world import Truth, World
from estimation.model.design.encoding import INTERCEPT
from estimation.report.labels import coefficient_labels
from gui.widgets.basics import ElidedLabel, holding, label, row, scrolling, tool
from gui.widgets.fields import NumberField
from gui.widgets.form import FormDialog

_ABOUT = (
    "Each sample has predictors like those in the data, and outcomes drawn from these coefficients "
    "(log-odds per unit). The intercept follows from the event rate."
)


class TruthDialog(FormDialog):
    def __init__(self, parent: QWidget, title: str, confirm: str, world: World, start: Truth) -> None:
        super().__init__(parent, title, _ABOUT, confirm)
        fit = world.pool
        self.rate = NumberField("Event rate in percent", limits=(1e-4, 100 - 1e-4))
        self._shown = {self.rate: float(f"{100 * world.event_rate:.4g}")}
        self.fields: dict[str, NumberField] = {}
        lines = QFormLayout()
        lines.addRow(label("Event rate (%)"), self.rate)
        for (name, text), value in zip(coefficient_labels(fit).items(), fit.to_raw @ world.beta, strict=True):
            if name != INTERCEPT and name in fit.finite_names:
                field = self.fields[name] = NumberField(text)
                self._shown[field] = float(f"{value:.4g}")
                title_label = ElidedLabel(text)
                title_label.setMaximumWidth(260)
                lines.addRow(title_label, field)
        self._reset()
        for name in self.fields.keys() & start.coefficients.keys():
            self.fields[name].show_value(start.coefficients[name])
        if start.event_rate:
            self.rate.show_value(100 * start.event_rate)
        self.body.addWidget(scrolling(holding(lines)), 1)
        self.body.addLayout(row(tool("Back to the model’s own values", self._reset), None))
        self.resize(480, min(300 + 32 * len(self.fields), 600))

    def truth(self) -> Truth:
        """Only what was changed, so that the rest keeps all its digits and follows the model."""
        edited = {field: field.number() for field, shown in self._shown.items() if field.number() != shown}
        coefficients = {name: edited[field] for name, field in self.fields.items() if field in edited}
        return Truth(coefficients, edited[self.rate] / 100 if self.rate in edited else None)

    def _reset(self) -> None:
        for field, value in self._shown.items():
            field.setModified(False)
            field.show_value(value)
