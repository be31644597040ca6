"""A scale from items, with their agreement in view while they are chosen."""

from estimation.data.preparing.scales import Scored, score, with_ends
from estimation.data.preparing.steps import Scale
from estimation.errors import InputError
from gui.dialogs.prepare.step_dialog import Setting, StepDialog
from gui.widgets.basics import column, holding, label, row
from gui.widgets.fields import NumberField, Picker
from gui.widgets.name_ticks import NameTicks


class ScaleDialog(StepDialog):
    def __init__(self, setting: Setting, step: Scale | None = None) -> None:
        about = "Where a row answers enough items, those that it skips take the mean of its other answers."
        super().__init__(setting, "Make a scale from items", about, "Make it")
        step = step or Scale("scale", (setting.name,))
        self._into = self.new_name(step.into)
        self.score = self.add("Score", Picker("Score", [("Sum", "sum"), ("Mean", "mean")]))
        self.score.show_value(step.score)
        self.least = self.add("Must answer", Picker("Must answer"))
        self.ends = NumberField("Lowest possible answer"), NumberField("Highest possible answer")
        self._range = self.add("Answers run from", holding(row(self.ends[0], label("to"), self.ends[1])))
        for field, end in zip(self.ends, step.ends or (), strict=False):
            field.show_value(end)
        self.items = NameTicks("Items", setting.names_of("number", "categories"), setting.spelled(step.items))
        self.reversed = NameTicks("Reversed items")
        self.agreement = label(wrap=True)
        lists = [column(label(title), each) for title, each in (("Items", self.items), ("Reversed", self.reversed))]
        self.body.addLayout(row((lists[0], 1), (lists[1], 1), spacing=14), 1)
        self.body.addWidget(self.agreement)
        self._offer(setting.spelled(step.reversed), step.least)
        self.items.changed.connect(lambda: self._offer(set(self.reversed.ticked()), self.least.value))
        for signal in (self.reversed.changed, *(field.textEdited for field in self.ends)):
            signal.connect(self._preview)
        self.resize(860, 560)
        self.ask_step(self._step)

    def _offer(self, turned: set[str], least: int | None) -> None:
        items = self.items.ticked()
        self.reversed.show_names(items, turned)
        fewer = [(f"At least {count} of {len(items)}", count) for count in range(len(items) - 1, 0, -1)]
        self.least.show_options([("Every item", None), *fewer], least if (least or 0) < len(items) else None)
        self._preview()

    def _scale(self, into: str) -> Scale:
        items, turned = self.items.ticked(), self.reversed.ticked()
        if len(items) < 2:
            raise InputError("Tick at least two items.")
        is_typed = turned and any(field.text().strip() for field in self.ends)
        ends = (self.ends[0].number(), self.ends[1].number()) if is_typed else None
        return Scale(into, items, self.score.value, turned, ends, self.least.value)

    def _step(self) -> Scale:
        """The range that occurs is written in, so that a corrected file is reversed in the same way."""
        return with_ends(self.setting.table, self._scale(self._into()))

    def _preview(self) -> None:
        self.form.setRowVisible(self._range, bool(self.reversed.ticked()))
        try:
            step, table = self._scale("the scale"), self.setting.table
        except InputError as error:
            self._worker.cancel()
            self._show(error)
            return
        self.work_out(lambda: (with_ends(table, step), score(table, step)), self._show)

    def _show(self, found: tuple[Scale, Scored] | InputError) -> None:
        self.agreement.setText(str(found) if isinstance(found, InputError) else found[1].agreement("the scale"))
        for field, end in zip(self.ends, () if isinstance(found, InputError) else found[0].ends or (), strict=False):
            field.setPlaceholderText(f"{end:g}")
