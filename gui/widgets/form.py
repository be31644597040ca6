"""A small dialog of labelled controls that stays open, saying why, until its contents make sense."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLayout, QLineEdit, QPushButton, QWidget

from estimation.errors import InputError
from gui.widgets.basics import column, holding, label, row, scrolling
from gui.widgets.notices import NoticeList
from gui.widgets.tab_order import move_focus

Answer = TypeVar("Answer")
Control = TypeVar("Control", bound=QWidget)


class FormDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, about: str = "", confirm: str = "OK") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(420)
        self.form = QFormLayout()
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.body = column(*[label(about, "muted", wrap=True)] * bool(about), self.form, spacing=10)
        self.notices = NoticeList()
        buttons = QDialogButtonBox()
        self.confirm = buttons.addButton(confirm, QDialogButtonBox.ButtonRole.AcceptRole)
        self.confirm.setDefault(True)
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        buttons.rejected.connect(self.reject)
        self.setLayout(column((self.body, 1), self.notices, buttons, margin=18, spacing=10))

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(forwards, self)

    def add(self, title: str, control: Control) -> Control:
        control.setAccessibleName(control.accessibleName() or title)
        self.form.addRow(label(title), control)
        return control

    def put_beside(self, preview: QWidget) -> None:
        """The controls move to a column at the left, and the dialog grows to give the preview room."""
        controls = column(spacing=10)
        while item := self.body.takeAt(0):
            part = item.layout() or item.widget()
            assert part
            if isinstance(part, QLayout):
                part.setParent(None)
                controls.addLayout(part)
            else:
                controls.addWidget(part)
        controls.addStretch(1)
        side = scrolling(holding(controls))
        side.setFixedWidth(46 * self.fontMetrics().horizontalAdvance("0"))
        self.body.addLayout(row(side, (preview, 1), spacing=14), 1)
        self.resize(QSize(1080, 700).boundedTo(self.screen().availableSize() * 0.92))

    def ask(self, read: Callable[[], Answer], use: Callable[[Answer], object]) -> None:
        """`read` makes the answer from the controls, or raises an InputError."""

        def confirm() -> None:
            try:
                answer = read()
            except InputError as error:
                self.notices.show_notices([], error)
                return
            self.accept()
            use(answer)

        self.confirm.clicked.connect(confirm)
        self.open()
        self.resize(self.size().boundedTo(self.screen().availableSize()))
        if self.focusWidget() is None or isinstance(self.focusWidget(), QPushButton):
            move_focus(True, self, from_start=True)  # so that typing goes into the first control
        if isinstance(field := self.focusWidget(), QLineEdit):
            field.selectAll()
