"""What the dialogs of all steps share."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtWidgets import QLineEdit, QWidget

from estimation.analysis.describe import ColumnFacts
from estimation.data.preparing.prepare import check_new_name
from estimation.data.preparing.steps import OfColumns, Step
from estimation.data.table import Table
from estimation.errors import InputError
from estimation.model.spec import Model
from gui.jobs import Worker
from gui.widgets.basics import tool
from gui.widgets.form import FormDialog
from gui.widgets.name_ticks import NameTicks

Found = TypeVar("Found")


@dataclass(frozen=True, eq=False)
class Setting:
    """Where a step is made: the table as it stands before the step, and the column that was chosen."""

    parent: QWidget
    table: Table
    facts: dict[str, ColumnFacts]
    name: str
    model: Model | None
    use: Callable[[Step], None]

    @property
    def chosen(self) -> ColumnFacts:
        return self.facts[self.name]

    def names_of(self, *kinds: str) -> list[str]:
        return [name for name, each in self.facts.items() if each.kind in kinds]

    def spelled(self, names: Collection[str]) -> set[str]:
        """As the table spells them, which an analysis file need not."""
        return {self.table.column(name).name for name in names if self.table.has(name)}


class StepDialog(FormDialog):
    def __init__(self, setting: Setting, title: str, about: str = "", confirm: str = "Apply") -> None:
        super().__init__(setting.parent, title, about, confirm)
        self.setting = setting
        self._worker = Worker(self)
        self.finished.connect(self._worker.close)

    def ask_step(self, read: Callable[[], Step]) -> None:
        self.ask(read, self.setting.use)

    def new_name(self, suggestion: str, title: str = "New column") -> Callable[[], str]:
        field = self.add(title, QLineEdit(suggestion))
        field.selectAll()

        def read() -> str:
            check_new_name(field.text().strip(), self.setting.table.names)
            return field.text().strip()

        return read

    def other_columns(
        self, step: OfColumns | None, *kinds: str, unfolded: bool = False
    ) -> Callable[[], tuple[str, ...]]:
        """The columns that get the same change. Their list is folded away until it is asked for."""
        others = [name for name in self.setting.names_of(*kinds) if name != self.setting.name]
        ticks = NameTicks("Other columns", (), lines=6)

        def unfold() -> None:
            ticks.show_names(others, self.setting.spelled(step.also if step else ()))
            ticks.show()
            ticks.setFocus()
            offer.setEnabled(False)

        offer = tool("Do the same in other columns", unfold)
        for part in (offer, ticks):
            self.body.addWidget(part)
        offer.setVisible(bool(others))
        ticks.hide()
        if unfolded or (step and step.also):
            unfold()
        return ticks.ticked

    def work_out(self, work: Callable[[], Found], show: Callable[[Found | InputError], None]) -> None:
        """For a preview that looks at every row, which must not hold up typing."""

        def fail(error: Exception) -> None:
            if not isinstance(error, InputError):
                raise error
            show(error)

        self._worker.start(work, show, fail)
