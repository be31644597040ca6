"""Choosing a report's sections and its kind of file."""

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from estimation.errors import InputError
from estimation.project.analysis import Analysis, SectionName
from estimation.project.reporting import SECTION_TITLES, chosen_sections, possible_sections
from estimation.report.document import REPORT_KINDS
from gui.widgets.fields import Picker
from gui.widgets.form import FormDialog


class ReportDialog(FormDialog):
    def __init__(self, parent: QWidget, analysis: Analysis) -> None:
        super().__init__(parent, "Report", confirm="Save…")
        self.kind = self.add("Save as", Picker("Kind of file", [(name, name) for name in REPORT_KINDS]))
        self.ticks: dict[SectionName, QCheckBox] = {}
        grid, chosen, possible = QGridLayout(), chosen_sections(analysis), possible_sections(analysis)
        for place, name in enumerate(possible):
            tick = self.ticks[name] = QCheckBox(SECTION_TITLES[name])
            tick.setChecked(name in chosen)
            grid.addWidget(tick, *reversed(divmod(place, (len(possible) + 1) // 2)))
        self.body.addLayout(grid)

    def choices(self) -> tuple[tuple[SectionName, ...], str]:
        sections = tuple(name for name, tick in self.ticks.items() if tick.isChecked())
        if not sections:
            raise InputError("Tick at least one section.")
        return sections, self.kind.value
