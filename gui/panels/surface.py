"""The likelihood surface with its controls."""

import dataclasses
from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QMenu

from estimation.analysis.surface import SurfaceChoice, profile_axis, surface_axes
from estimation.model.fitted import Fit
from estimation.project import stages
from estimation.project.counts import is_coin
from estimation.project.stage import Stage
from estimation.project.views import views_at
from estimation.report.document import Shown
from estimation.report.figures import CurveFigure, Overlays, SurfaceFigure
from estimation.report.labels import coefficient_labels
from estimation.values import Interval
from gui.page import Page
from gui.plots.likelihood import LikelihoodPlot
from gui.session import Session
from gui.widgets.basics import ElidedLabel, add_action, column, holding, label, row, switch, tool, with_menu
from gui.widgets.enlarge import Enlarger
from gui.widgets.fields import Picker

_MOST_FOR_THE_WHOLE_SCALE = 1000
_OVERLAYS = {
    "ellipse": ("Wald ellipse", "The region that the standard errors imply"),
    "path": ("Solver’s path", "The steps that led to the estimate"),
    "draws": ("Coefficient draws", "The draws behind the histogram"),
}


class SurfacePanel(Page):
    is_beside_notes = True
    lesson_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session, *views_at("likelihood"))
        self._overlays: frozenset[str] = frozenset()
        self._caption = ""
        self.title = ElidedLabel("Likelihood surface", "heading")
        self.plot = LikelihoodPlot()
        self.veil = self.plot.veil
        self.plot.zoomed.connect(self._zoom)
        self.x_axis, self.y_axis = Picker("x axis"), Picker("y axis")
        self.x_axis.picked.connect(lambda name: self._choose_axes(name, self.y_axis.value, changed_x=True))
        self.y_axis.picked.connect(lambda name: self._choose_axes(self.x_axis.value, name, changed_x=False))
        self._axes = holding(row(label("x", "muted"), (self.x_axis, 1), label("y", "muted"), (self.y_axis, 1)))
        self.show_menu = with_menu(tool("Show ▾"), self._offer_views)
        self.reset = tool("Reset zoom", lambda: self._zoom(None))
        self.footer = ElidedLabel(role="muted")
        self.plot.pointed.connect(lambda text: self.footer.setText(text or self._caption))
        self.scale = switch("Scale of the curve", "Likelihood", "Its logarithm")
        self.scale.currentChanged.connect(lambda _: session.advance())
        self.fixed = QCheckBox("From 0 to 1")
        self.fixed.clicked.connect(self._fix_axes)
        self._is_fixed: bool | None = None  # until the user says
        self._curve_controls = holding(row(self.scale, None, self.fixed))
        self.enlarger = Enlarger("the likelihood")
        self._lesson = lesson = tool(
            "Explore", self.lesson_wanted.emit, help="Try other values, and watch the climb to the peak"
        )
        lesson.setAccessibleName("Explore the likelihood")
        top = row(
            (self.title, 1), self.reset, lesson, self.show_menu, self.plot.menu_button(), self.enlarger, spacing=2
        )
        self.setLayout(column(top, self._axes, self._curve_controls, (self.plot, 1), self.footer, margin=14, spacing=3))

    @property
    def _choice(self) -> SurfaceChoice:
        return self.session.analysis.surface or SurfaceChoice()

    def wanted(self) -> Sequence[Stage[Any]]:
        return [*super().wanted(), stages.DRAWS] if "draws" in self._overlays else super().wanted()

    def own_choices(self) -> tuple[object, ...]:
        return self._overlays, self.scale.currentIndex(), self.fixed.isChecked()

    def show_controls(self) -> None:
        session, (stage,), fit = self.session, self.view.needs(self.known), self.session.value(stages.FIT)
        self._lesson.setVisible(session.offers("lessons"))
        self._axes.setVisible(stage is not stages.PROPORTION_CURVE)
        self._curve_controls.setVisible(stage is not stages.SURFACE)
        self.fixed.setVisible(stage is stages.PROPORTION_CURVE)
        if self._is_fixed is None and (sample := session.value(stages.SAMPLE)):
            self.fixed.setChecked(is_coin(session.analysis) or sample.observations <= _MOST_FOR_THE_WHOLE_SCALE)
        self.show_menu.setVisible(stage is stages.SURFACE)
        self.reset.setVisible(stage is stages.SURFACE and bool(self._choice.x_range or self._choice.y_range))
        if session.result(stages.FIT):
            self._axes.setEnabled(bool(fit and len(fit.names) > 1))
        has_axes = fit and (stage is stages.PROFILE_CURVE or len(fit.finite_names) > 1)
        if fit and has_axes and self.is_new("axes", fit, stage, self._choice, session.analysis.profile_of):
            self._show_axes(fit, stage)

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        (figure,) = blocks
        if isinstance(figure, SurfaceFigure):
            draws = self.session.value(stages.DRAWS) if "draws" in self._overlays else None
            overlays = Overlays("ellipse" in self._overlays, "path" in self._overlays, draws.betas if draws else None)
            self.plot.show_figure(dataclasses.replace(figure, overlays=overlays))
            self._caption = f"{figure.caption} Scroll to zoom."
        else:
            assert isinstance(figure, CurveFigure)
            is_fixed = self.fixed.isChecked() and self.session.analysis.is_proportion
            self.plot.show_figure(
                dataclasses.replace(
                    figure, as_logarithm=self.scale.currentIndex() == 1, ends=(0, 1) if is_fixed else None
                )
            )
            self._caption = figure.caption
        self.title.setText(figure.name)
        self.footer.setText(self._caption)

    def _show_axes(self, fit: Fit, stage: Stage[Any]) -> None:
        options = [(text, name) for name, text in coefficient_labels(fit).items()]
        x, y = (
            (profile_axis(fit, self.session.analysis.profile_of), None)
            if stage is stages.PROFILE_CURVE
            else surface_axes(fit, self._choice)
        )
        self.x_axis.show_options(options, x)
        finite = [each for each in options if each[1] in fit.finite_names and len(fit.finite_names) > 1]
        self.y_axis.show_options([*finite, ("None: the profile of x alone", None)], y)
        no_profile = fit.inference.why_not("profiles")
        self.y_axis.forbid(None, no_profile)
        for name in set(fit.names).difference(fit.finite_names):
            self.x_axis.forbid(name, no_profile)

    def _choose_axes(self, x: str, y: str | None, changed_x: bool) -> None:
        fit = self.session.value(stages.FIT)
        if y is None or (fit and changed_x and x not in fit.finite_names):
            self.session.set(profile_of=x)
        elif fit:
            if x == y:  # choosing the other axis's coefficient swaps the two
                old = surface_axes(fit, self._choice)
                other = next(name for name in (old if changed_x else old[::-1]) if name != x)
                x, y = (x, other) if changed_x else (other, y)
            self.session.set(surface=SurfaceChoice(x, y, self._choice.kind), profile_of=None)

    def _zoom(self, ranges: tuple[Interval, Interval] | None) -> None:
        x_range, y_range = [(float(low), float(high)) for low, high in ranges] if ranges else (None, None)
        zoomed = replace(self._choice, x=self.x_axis.value, y=self.y_axis.value, x_range=x_range, y_range=y_range)
        self.session.set("zoom" if ranges else None, surface=zoomed)

    def _offer_views(self, menu: QMenu) -> None:
        choice, fit = self._choice, self.session.value(stages.FIT)
        for kind, text in (
            ("profile", "Other coefficients refitted (profile)"),
            ("slice", "Other coefficients fixed (slice)"),
        ):
            chosen = replace(choice, kind=kind, x_range=None, y_range=None)
            add_action(menu, text, partial(self.session.set, surface=chosen), choice.kind == kind)
        menu.addSeparator()
        for key, (text, help) in _OVERLAYS.items():
            forced = key == "ellipse" and bool(fit and not fit.inference.offers("profiles"))
            add_action(menu, text, partial(self._toggle, key), forced or key in self._overlays, help).setEnabled(
                not forced
            )

    def _fix_axes(self, is_fixed: bool) -> None:
        self._is_fixed = is_fixed
        self.session.advance()

    def _toggle(self, key: str) -> None:
        self._overlays ^= {key}
        self.session.advance()
