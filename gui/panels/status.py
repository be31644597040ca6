"""The status bar: how the fit ended, and what is being worked on, with Cancel."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from estimation.phrases import capitalised, counted
from estimation.project import stages
from gui.session import Session
from gui.widgets.basics import ElidedLabel, holding, label, named, row, tool

_PATIENCE_MS = 150  # work that ends sooner shows no progress


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.summary, self.activity = ElidedLabel(role="muted"), label(role="muted")
        self.bar = named(QProgressBar(textVisible=False), "Progress")
        self.bar.setFixedSize(160, 10)
        self.cancel = tool("Cancel", session.cancel)
        self.resume = tool("Resume", session.resume)
        self.progress = holding(row(self.activity, self.bar, self.cancel))
        self.setContentsMargins(10, 0, 6, 0)
        self.fit_text()
        self.addWidget(self.summary, 1)
        self.addPermanentWidget(self.progress)
        self.addPermanentWidget(self.resume)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self.progress.show)
        session.changed.connect(self._refresh)
        session.errands.changed.connect(self._refresh)
        session.worker.progressed.connect(self._show_progress)
        session.errands.worker.progressed.connect(self._show_progress)
        session.writing.saved.connect(self._confirm_saved)
        self._refresh()

    def fit_text(self) -> None:
        self.setFixedHeight(self.cancel.sizeHint().height() + 6)

    def _refresh(self) -> None:
        session = self._session
        self.resume.setVisible(session.paused)
        if not (session.worker.busy or session.errands.busy):
            self._patience.stop()
            self.progress.hide()
            self._show_progress(("Working", None))
        elif self.progress.isHidden() and not self._patience.isActive():
            self._patience.start()
        text = ""
        if session.paused:
            text = "Cancelled. Dimmed results are out of date."
        elif (fit := session.value(stages.FIT)) and fit.terms:
            method = capitalised(fit.inference.words.method)
            ending = f"converged in {counted(max(len(fit.point.path) - 1, 1), 'step')}"
            text = f"{method}: {f'pooled over {len(fit.pooling.betas):,} imputations' if fit.pooling else ending}"
        self.summary.setText(text)

    def _show_progress(self, news: tuple[str, float | None]) -> None:
        activity, share = news
        self.activity.setText(activity)
        self.bar.setMaximum(100 if share else 0)
        self.bar.setValue(round(100 * (share or 0)))

    def _confirm_saved(self, news: tuple[Path, str]) -> None:
        path, remark = news
        self.showMessage(f"Saved {path.name}. {remark}".strip(), 20_000 if remark else 5000)
