"""PNG files, alone and numbered."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage, QImageWriter

from breach.render.offscreen import Pixels

FRAME_NAMES = "frame-[0-9][0-9][0-9][0-9][0-9][0-9].png"
# Qt's compression scale. A sequence trades a little size for several times the speed.
THOROUGH, QUICK = 70, 15


def image_of(pixels: Pixels, transparent: bool = False) -> QImage:
    height, width, _ = pixels.shape
    image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888_Premultiplied)
    return image.convertToFormat(
        QImage.Format.Format_RGBA8888 if transparent else QImage.Format.Format_RGB888
    )


def png_bytes(pixels: Pixels, transparent: bool, compression: int = THOROUGH) -> bytes:
    buffer = QBuffer()
    writer = QImageWriter(buffer, b"png")
    writer.setCompression(compression)
    writer.write(image_of(pixels, transparent))
    return bytes(buffer.data().data())


def write_numbered(folder: Path, runs: Iterable[tuple[Pixels, int]], transparent: bool) -> None:
    """`runs` gives each picture with the number of frames that it lasts."""
    folder.mkdir()
    written = 0
    for pixels, count in runs:
        encoded = png_bytes(pixels, transparent, QUICK)
        for _ in range(count):
            (folder / f"frame-{written:06}.png").write_bytes(encoded)
            written += 1
