"""Choosing how a figure is to look on paper, beside a preview."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from estimation.errors import InputError
from estimation.report.figures import Figure
from estimation.report.looks import POINTS_A_MILLIMETRE, FigureStyle, FigureTexts
from gui.drawing.canvas import Side
from gui.paper.figures import FIGURE_KINDS, drawn_sheet, figure_page
from gui.widgets.basics import holding, label, named, row
from gui.widgets.fields import NumberField, Picker
from gui.widgets.form import FormDialog
from gui.widgets.pages import PagePreview

_SIZES = {"One column": (85, None, 8), "Two columns": (170, None, 9), "A slide": (300, 160, 18)}
_LEAST_ON_A_SLIDE = 11
_SIDES: dict[Side, str] = {"bottom": "Bottom axis", "left": "Left axis"}


class FigureDialog(FormDialog):
    def __init__(self, parent: QWidget, figure: Figure, style: FigureStyle, texts: FigureTexts) -> None:
        super().__init__(parent, "Save the figure", confirm="Save…")
        self._figure, self.preview, self._measured = figure, PagePreview(), label(role="muted", wrap=True)
        self._size = self.add("Size", Picker("Size", [*((name, name) for name in _SIZES), ("As typed", None)]))
        self._width, self._height = (NumberField(name, limits=(40, 1000)) for name in ("Width", "Height"))
        self._height.setPlaceholderText("as needed")
        self.add("Millimetres", holding(row(self._width, label("by"), self._height)))
        self._text = self.add("Text, in points", NumberField("Text size", limits=(5, 40)))
        self._title = self.add("Title", named(QLineEdit(texts.title, placeholderText="None"), "Title"))
        self._titles: dict[Side, QLineEdit] = {}
        self._ranges: dict[Side, tuple[NumberField, NumberField]] = {}
        self._add_axes(style, texts)
        self._is_grey = self.add("", QCheckBox("Black and white"))
        self._is_grey.setChecked(style.black_and_white)
        self.kind = self.add("Save as", Picker("Kind of file", [(name, name) for name in FIGURE_KINDS]))
        self.kind.remember_as("figure kind")
        self._resolution = self.add(
            "Dots per inch", NumberField("Dots per inch", style.resolution, (72, 1200), whole=True)
        )
        self.form.addRow(self._measured)
        self.put_beside(self.preview)
        self._show_size(style.width, style.height, style.text)
        self._size.picked.connect(self._pick_size)
        for field in self.findChildren(QLineEdit):
            field.textEdited.connect(self._redraw)
        self._is_grey.clicked.connect(self._redraw)
        self.kind.picked.connect(self._redraw)
        self._redraw()

    def looks(self) -> tuple[FigureStyle, FigureTexts]:
        height = self._height.number() if self._height.text().strip() else None
        style = FigureStyle(
            self._width.number(), height, self._text.number(), self._is_grey.isChecked(), int(self._resolution.number())
        )
        if style.width < 7 * style.text:
            raise InputError(f"Text of {style.text:g} points needs a width of at least {7 * style.text:g} millimetres.")
        titles = {
            side: None if each.text() == each.placeholderText() else each.text().strip()
            for side, each in self._titles.items()
        }
        return style, FigureTexts(
            self._title.text().strip(),
            titles.get("bottom"),
            titles.get("left"),
            self._range("bottom"),
            self._range("left"),
        )

    def _add_axes(self, style: FigureStyle, texts: FigureTexts) -> None:
        sheet = drawn_sheet(self._figure, style, FigureTexts())
        if sheet is None:
            return
        self._in_powers = sheet.in_powers
        self._usual = {
            side: (10**low, 10**high) if side == sheet.in_powers else (low, high)
            for side, (low, high) in sheet.ranges.items()
        }
        given = {"bottom": (texts.x_title, texts.x_range), "left": (texts.y_title, texts.y_range)}
        for side, name in _SIDES.items():
            (title, ends), usual = given[side], sheet.titles[side]
            self._titles[side] = self.add(
                name, named(QLineEdit(usual if title is None else title, placeholderText=usual), name)
            )
            self._titles[side].setCursorPosition(0)
            if sheet.is_numbered(side):
                low, high = self._ranges[side] = NumberField(f"{name} from"), NumberField(f"{name} to")
                for field, value in zip((low, high), ends or (None, None), strict=True):
                    field.setPlaceholderText("automatic")
                    if value is not None:
                        field.show_value(value)
                self.add("From", holding(row(low, label("to"), high)))

    def _range(self, side: Side) -> tuple[float, float] | None:
        fields = self._ranges.get(side, ())
        if not any(field.text().strip() for field in fields):
            return None
        low, high = (
            field.number() if field.text().strip() else float(f"{end:.3g}")
            for field, end in zip(fields, self._usual[side], strict=True)
        )
        if not low < high or (side == self._in_powers and low <= 0):
            raise InputError(
                f"{_SIDES[side]}: the range must rise" + ", and start above zero" * (side == self._in_powers) + "."
            )
        return low, high

    def _pick_size(self, name: str | None) -> None:
        if name:
            width, height, text = _SIZES[name]
            while height and text > _LEAST_ON_A_SLIDE and self._height_with(width, height, text) > height + 0.5:
                text -= 1
            self._show_size(width, height, text)
            self._redraw()

    def _height_with(self, width: float, height: float, text: float) -> float:
        texts = FigureTexts(self._title.text() or "A line for a title")
        return figure_page(self._figure, FigureStyle(width, height, text), texts).height / POINTS_A_MILLIMETRE

    def _show_size(self, width: float, height: float | None, text: float) -> None:
        self._width.show_value(width)
        self._text.show_value(text)
        self._height.show_value(height) if height else self._height.clear()

    def _redraw(self) -> None:
        self._resolution.setEnabled(FIGURE_KINDS[self.kind.value] in (".png", ".tif"))
        try:
            style, texts = self.looks()
        except InputError as error:
            self._measured.setText(str(error))
            return
        self._size.show_value(
            next((name for name, size in _SIZES.items() if size[:2] == (style.width, style.height)), None)
        )
        page = figure_page(self._figure, style, texts)
        self.preview.show_pages([page])
        height = page.height / POINTS_A_MILLIMETRE
        grown = " It has grown, so that every label fits." * bool(style.height and height > style.height + 0.5)
        self._measured.setText(f"{style.width:g} by {height:.0f} mm.{grown}")
