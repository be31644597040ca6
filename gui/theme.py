"""Colours and icons, all derived from the system palette so that light and dark both work."""

from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

import resources

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
_SERIES = ("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#d55e00", "#56b4e9")
_SERIES_ON_DARK = ("#56b4e9", *_SERIES[1:5], "#f0e442")


def mixed(first: QColor, second: QColor, share: float) -> QColor:
    """`share` of the way from the first to the second."""
    parts = ((first.red(), second.red()), (first.green(), second.green()), (first.blue(), second.blue()))
    red, green, blue = (round(one + (other - one) * share) for one, other in parts)
    return QColor(red, green, blue)


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


@dataclass(frozen=True)
class Colours:
    paper: QColor
    ink: QColor
    is_grey: bool = False

    @property
    def is_dark(self) -> bool:
        return self.paper.lightness() < 128

    @property
    def muted(self) -> QColor:
        return mixed(self.ink, self.paper, 0.36)

    @property
    def rule(self) -> QColor:
        return mixed(self.ink, self.paper, 0.85)

    @property
    def accent(self) -> QColor:
        return self.series(0)

    @property
    def second(self) -> QColor:
        if self.is_grey:
            return self.series(1)
        return QColor("#e69f00" if self.is_dark else "#d55e00")

    @property
    def truth(self) -> QColor:
        return self.ink if self.is_grey else QColor("#5fe0b0" if self.is_dark else "#00694c")

    def series(self, place: int) -> QColor:
        if self.is_grey:
            return mixed(self.ink, self.paper, 0.4 * (place % 2))
        return QColor((_SERIES_ON_DARK if self.is_dark else _SERIES)[place % len(_SERIES)])


def print_colours(is_grey: bool) -> Colours:
    return Colours(QColor("white"), QColor("black"), is_grey)


def colours() -> Colours:
    palette = QApplication.palette()
    return Colours(palette.color(QPalette.ColorRole.Base), palette.color(QPalette.ColorRole.Text))


def icon(name: str) -> QIcon:
    return QIcon(_drawn_icon(name, colours().muted.name()))


@cache
def _drawn_icon(name: str, colour: str) -> QPixmap:
    drawing = (resources.FOLDER / "icons" / f"{name}.svg").read_text("utf-8")
    picture = QPixmap(96, 96)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(QByteArray(drawing.replace("currentColor", colour).encode())).render(painter)
    return picture


def style_sheet() -> str:
    shades = colours()
    paper, ink, muted, rule = shades.paper.name(), shades.ink.name(), shades.muted.name(), shades.rule.name()
    accent, warning, size = shades.accent.name(), shades.second.name(), QApplication.font().pointSizeF()

    def tint(colour: QColor, share: float) -> str:
        return mixed(shades.paper, colour, share).name()

    # Fusion outlines fields and boxes in a darker shade of the window, which cannot be seen on a dark one.
    outlines = f"""
        QLineEdit {{ border: 1px solid {tint(shades.ink, 0.3)}; border-radius: 3px; padding: 2px 1px; }}
        QLineEdit:focus {{ border-color: {accent}; }}
        QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {{
            border: 1px solid {tint(shades.ink, 0.45)}; border-radius: 2px; }}
    """
    return f"""
        {outlines * shades.is_dark}
        QToolBar {{ border: 0; border-bottom: 1px solid {rule}; padding: 2px 6px; spacing: 2px; }}
        QToolBar::separator {{ background: {rule}; width: 1px; margin: 5px 6px; }}
        QComboBox {{ combobox-popup: 0; }}
        QStatusBar {{ border-top: 1px solid {rule}; }}
        QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
        QStatusBar::item {{ border: 0; }}
        QSplitter::handle {{ background: {rule}; }}
        QToolButton::menu-indicator {{ image: none; }}
        [role="paper"] {{ background: {paper}; }}
        [role="muted"] {{ color: {muted}; }}
        [role="heading"] {{ font-weight: 600; }}
        [role="small"] {{ color: {muted}; font-size: {0.92 * size:.1f}pt; }}
        [role="prose"] {{ border: 0; font-size: {1.15 * size:.1f}pt; }}
        [role="headline"] {{ font-size: {1.35 * size:.1f}pt; font-weight: 500; }}
        [role="figure"] {{ color: {accent}; font-size: {2.1 * size:.1f}pt; font-weight: 600; }}
        [role="figure"]:disabled {{ color: {tint(shades.ink, 0.3)}; }}
        [role="title"] {{ font-size: {2.2 * size:.1f}pt; font-weight: 600; }}
        [role="side"] {{ background: {tint(shades.accent, 0.045)}; }}
        QMainWindow, QMenuBar, QToolBar, QStatusBar, QTabWidget {{ background: {paper}; }}
        QLineEdit[role="invalid"] {{ border: 1px solid {warning}; background: {tint(shades.second, 0.12)}; }}
        [role="notice"] {{ background: {tint(shades.accent, 0.09)}; border-left: 3px solid {accent}; }}
        [role="problem"] {{ background: {tint(shades.second, 0.12)}; border-left: 3px solid {warning}; }}
        [role="link"] {{ color: {accent}; border: 1px solid transparent; border-radius: 4px; padding: 1px 4px; }}
        [role="link"]:disabled {{ color: {tint(shades.ink, 0.35)}; }}
        [role="link"]:hover, [role="link"]:focus {{ border-color: {accent}; }}
        [role="card"] {{ background: {paper}; border: 1px solid {rule}; border-radius: 8px; }}
        [role="card"]:hover, [role="card"]:focus {{ border-color: {accent}; background: {tint(shades.accent, 0.06)}; }}
        QTabWidget::pane {{ border: 0; border-top: 1px solid {rule}; }}
        QTabBar::tab {{ color: {muted}; padding: 6px 14px; border: 0; border-bottom: 2px solid transparent; }}
        QTabBar::tab:hover {{ color: {ink}; }}
        QTabBar::tab:disabled {{ color: {tint(shades.ink, 0.28)}; }}
        QTabBar::tab:selected {{ color: {ink}; border-bottom-color: {accent}; }}
        QTabBar[role="switch"]::tab {{ padding: 3px 9px; border: 0; border-radius: 4px; }}
        QTabBar[role="switch"]::tab:selected {{ background: {tint(shades.accent, 0.15)}; }}
        QTableView {{ border: 0; gridline-color: {tint(shades.ink, 0.08)};
            alternate-background-color: {tint(shades.ink, 0.03)};
            selection-background-color: {tint(shades.accent, 0.2)}; selection-color: {ink}; }}
        QTableView[role="grid"]::item {{ padding: 0 4px; }}
        QHeaderView[role="grid"]::section {{ padding: 3px 7px; }}
        QHeaderView {{ background: {paper}; }}
        QHeaderView::section, QTableCornerButton::section {{
            background: {paper}; color: {muted}; border: 0; padding: 3px; }}
        QHeaderView::section:horizontal {{ border-bottom: 1px solid {rule}; }}
    """
