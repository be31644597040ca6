"""The application's icon in the format that a system wants, drawn from the one SVG."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from bundling import ROOT

PIXELS_BY_SUFFIX = {".ico": 256, ".png": 256, ".icns": 1024}


def draw_icon(target: Path) -> None:
    pixels = PIXELS_BY_SUFFIX[target.suffix]
    image = QImage(pixels, pixels, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources" / "icons" / "logitlab.svg")).render(painter)
    if not image.save(str(target)):
        raise OSError(f"Qt could not write {target}.")
