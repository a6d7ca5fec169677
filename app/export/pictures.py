"""A page as a PNG, or as a PDF that has the picture and then its tables."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import replace

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, Qt
from PySide6.QtGui import QImage, QPageLayout, QPageSize, QPainter, QPdfWriter

from indicators.language import _, dotted
from themes.formats import Formats
from themes.tokens import LIGHT, Size
from themes.typeface import BOLD, MEDIUM, REGULAR
from widgets.content.table import Table
from widgets.kit.canvas import LEFT, RIGHT, Box, Canvas, Style

# In design pixels. At this width, body text prints at about 7 points.
_PAPER_WIDTH, _PICTURE_WIDTH = 3000, 2300
_LINE, _MARGIN, _GUTTER = 44, 36, 26
_DOTS_AN_INCH = 300


def as_png(picture: QImage, stamp: str) -> bytes:
    style = Style(LIGHT, max(picture.width(), 1366) / _PICTURE_WIDTH)
    width = picture.width() / style.scale - 2 * _MARGIN
    footer = (style.measure(stamp) // (width * 0.9) + 1) * 34 + 20
    image = QImage(
        picture.width(), picture.height() + round(footer * style.scale), QImage.Format.Format_RGB32
    )
    image.fill(LIGHT.panel)
    with QPainter(image) as painter:
        painter.drawImage(picture.rect(), picture)
        Canvas(painter, style).paragraph(
            Box(_MARGIN, picture.height() / style.scale + 10, width, footer - 10), stamp, LIGHT.label
        )
    output = QBuffer()
    image.save(output, "PNG")  # type: ignore[call-overload]
    return bytes(output.data().data())


async def as_pdf(
    picture: QImage,
    tables: Sequence[Table],
    in_full: Collection[str],
    title: str,
    stamp: str,
    formats: Formats,
) -> bytes:
    """Only the tables named `in_full` run past one sheet.

    It yields between pages, so that a window stays live while thousands of stores are set.
    """
    output = QBuffer()
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(output)
    writer.setTitle(title)
    writer.setResolution(_DOTS_AN_INCH)
    paper = QPageSize(QPageSize.PageSizeId.A4)
    writer.setPageLayout(QPageLayout(paper, QPageLayout.Orientation.Landscape, QMarginsF(28, 28, 28, 20)))
    style = Style(LIGHT, writer.width() / _PAPER_WIDTH)
    page = Box(0, 0, _PAPER_WIDTH, writer.height() / style.scale)
    body, footer = page.inset(bottom=2 * _LINE + 10), page.strip(page.height - 2 * _LINE, 2 * _LINE)
    with QPainter(writer) as painter:
        canvas = Canvas(painter, style)
        room = body.scaled(style.scale)
        size = picture.size().toSizeF().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        painter.drawImage(QRectF(room.topLeft(), size), picture)
        canvas.paragraph(footer, stamp, LIGHT.label)
        for table in tables:
            a_page, heading = int(body.height // _LINE) - 3, f"{title} · {table.title}"
            if table.key not in in_full and (count := len(table.keys)) > a_page:
                heading = dotted(
                    heading,
                    _(
                        "the first {shown} of {count}; Excel has them all",
                        shown=a_page,
                        count=formats.count(count),
                    ),
                )
                table = replace(table, keys=table.keys[:a_page])
            lines, is_text = table.spelled(table.exported, formats), [each.is_text for each in table.exported]
            columns = lines[0]
            widths = _widths(lines, is_text, style)
            for first in range(1, len(lines), a_page):
                writer.newPage()
                canvas.text(body.strip(0, 60), heading, LIGHT.figure, Size.HEADING, BOLD)
                _draw_lines(
                    canvas,
                    body.inset(top=2 * _LINE),
                    [columns, *lines[first : first + a_page]],
                    widths,
                    is_text,
                )
                canvas.paragraph(footer, stamp, LIGHT.label)
                await asyncio.sleep(0)
    return bytes(output.data().data())


def _widths(lines: list[list[str]], is_text: list[bool], style: Style) -> list[float]:
    """Where the page is too narrow, the widest text gives way. Numbers never do."""
    longest = (sorted(cells, key=len)[-20:] for cells in zip(*lines, strict=True))
    widths = [max(style.measure(each, weight=MEDIUM) for each in cells) + _GUTTER for cells in longest]
    limit = 900.0
    while sum(widths) > _PAPER_WIDTH and limit > 60:
        limit *= 0.95
        widths = [
            min(width, limit) if shrinks else width for width, shrinks in zip(widths, is_text, strict=True)
        ]
    return widths


def _draw_lines(
    canvas: Canvas, box: Box, lines: list[list[str]], widths: list[float], is_text: list[bool]
) -> None:
    for number, cells in enumerate(lines):
        x, strip = box.x, Box(box.x, box.y + number * _LINE, sum(widths), _LINE)
        canvas.rule(strip.strip(_LINE, 1))
        for cell, width, is_left in zip(cells, widths, is_text, strict=True):
            colour, weight = (LIGHT.figure, REGULAR) if number else (LIGHT.label, MEDIUM)
            canvas.text(
                Box(x, strip.y, width - _GUTTER, _LINE),
                cell,
                colour,
                weight=weight,
                align=LEFT if is_left else RIGHT,
            )
            x += width
