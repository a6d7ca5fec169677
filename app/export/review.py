"""The review on A4. Its panels are a window's own, set in type that can be searched."""

from dataclasses import replace

from PySide6.QtCore import QBuffer, QEvent, QMarginsF, QPoint, Qt
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter, QRegion
from PySide6.QtWidgets import QApplication, QGraphicsView, QWidget

from indicators.language import _, dotted
from indicators.snapshot.snapshot import Snapshot
from themes.appearance import Appearance
from themes.stylesheet import stylesheet
from themes.tokens import LIGHT, Size
from themes.typeface import BOLD, MEDIUM, install_fonts
from widgets.content.status_wording import StatusWording
from widgets.kit.canvas import RIGHT, Box, Canvas, Style
from widgets.kit.controls import Controls
from widgets.kit.page import Host
from widgets.pages.trends.review import ReviewPage

# At this many dots an inch, a design pixel is a dot, and body text is about 9½ points.
_DOTS_AN_INCH = 200
_MARGIN, _HEAD, _FOOT = 70, 150, 110


def review_pdf(snapshot: Snapshot, stamp: str, appearance: Appearance) -> bytes:
    install_fonts()
    stamp += "   " + _("Long lists are cut short here. The Excel review has them whole.")
    output, wording = QBuffer(), StatusWording(snapshot)
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(output)
    writer.setTitle(dotted(snapshot.business.name, _("Review")))
    writer.setResolution(_DOTS_AN_INCH)
    writer.setPageLayout(
        QPageLayout(QPageSize(QPageSize.PageSizeId.A4), QPageLayout.Orientation.Portrait, QMarginsF())
    )
    style = Style(replace(appearance, theme="light").tokens(is_wall=False), 1)
    paper = Box(0, 0, writer.width(), writer.height())
    inside = paper.inset(_MARGIN, _MARGIN, _MARGIN, _MARGIN / 2)
    body, holder = inside.inset(top=_HEAD, bottom=_FOOT), QWidget()
    holder.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    holder.setStyleSheet(stylesheet(style.theme, Size.BODY))
    # Paper takes no clicks and does not scroll, like a wall.
    host = Host(Controls(lambda: snapshot), True, lambda: snapshot, lambda: appearance)
    page = ReviewPage(holder, host, "review")
    page.resize(round(body.width), round(body.height))
    holder.show()
    page.present(wording, style)
    titles = list(page.sheets(body)) or [_("Result")]
    with QPainter(writer) as painter:
        canvas = Canvas(painter, style)
        for number, title in enumerate(titles):
            if number:
                writer.newPage()
            page.sheet = number
            # Once to size the panels, and again with what they then need.
            for _each in range(2):
                page.present(wording, style)
                QApplication.sendPostedEvents()
            canvas.fill(paper, LIGHT.page)
            taken = canvas.text(inside.strip(0, 70), f"{number + 1}/{len(titles)}", LIGHT.label, align=RIGHT)
            canvas.text(
                inside.strip(0, 70).inset(right=taken),
                dotted(snapshot.business.name, title),
                LIGHT.figure,
                Size.FIGURE,
                BOLD,
            )
            line = inside.strip(70, 50)
            taken = canvas.text(
                line,
                dotted(
                    wording.freshness() if snapshot.status.is_marked else "",
                    wording.caveat()[0],
                    wording.history_age(),
                ),
                LIGHT.caution,
                weight=BOLD,
                align=RIGHT,
            )
            canvas.text(
                line.inset(right=taken + 20), wording.period_and_scope(), LIGHT.label, Size.TITLE, MEDIUM
            )
            page.render(
                painter, QPoint(round(body.x), round(body.y)), QRegion(), QWidget.RenderFlag.DrawChildren
            )
            # Qt's PDF engine loses a chart's fills, so those go in as pictures.
            for chart in (each for each in page.findChildren(QGraphicsView) if each.isVisible()):
                painter.drawPixmap(chart.mapTo(page, QPoint(round(body.x), round(body.y))), chart.grab())
            canvas.paragraph(inside.strip(inside.height - _FOOT + 24, _FOOT - 24), stamp, LIGHT.label, 20)
    holder.deleteLater()
    # With no event loop, as in `alert`, nothing else would.
    QApplication.sendPostedEvents(holder, QEvent.Type.DeferredDelete)
    return bytes(output.data().data())
