"""The Pace page's figures in words: the target, each comparison, and a campaign's days."""

from dataclasses import dataclass

from indicators.figures.comparison import Change
from indicators.figures.figures import Figures
from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from themes.typeface import BOLD, MEDIUM
from widgets.content.wording import Wording
from widgets.kit.canvas import RIGHT, Box, Canvas
from widgets.kit.table import ROW_HEIGHT, Row, draw_table, rows_that_fit
from widgets.kit.view import TITLE_HEIGHT, View, card

_COMPARISON_HEIGHT = 118


@dataclass(frozen=True)
class FactList:
    title: str
    note: str
    headings: tuple[str, ...]
    rows: tuple[Row, ...]


class FactPanel(View[FactList]):
    """When the rows do not all fit, the last ones are shown."""

    @property
    def wanted_height(self) -> float:
        return (
            TITLE_HEIGHT
            + 20
            + ROW_HEIGHT * (len(self.content.rows) + any(self.content.headings) if self.content else 0)
        )

    def draw(self, canvas: Canvas, box: Box, content: FactList) -> None:
        body = card(canvas, box, content.title, content.note)
        draw_table(canvas, body, content.headings, content.rows[-rows_that_fit(body, content.headings) :])


class TargetPanel(FactPanel):
    def describe(self, snapshot: Snapshot, wording: Wording) -> FactList | None:
        if (figures := snapshot.figures) is None or figures.headline is None:
            return None
        short, target, close, rows = wording.formats.short_money, figures.target, figures.projection, []
        if target:
            rows.append(Row((_("Target"), wording.formats.round_money(target.target))))
            rows.append(
                Row((_("Sold, {share}", share=wording.attained(target)), short(figures.headline.amount)))
            )
        if target and target.due is not None:
            lead = figures.headline.amount - round(target.target * target.due)
            rows.append(
                Row(
                    (
                        _("Due by now, {share}", share=wording.formats.percent(target.due)),
                        short(round(target.target * target.due)),
                    )
                )
            )
            rows.append(
                Row((_("Ahead by") if lead >= 0 else _("Behind by"), short(abs(lead))), is_strong=True)
            )
        if close:
            rows.append(Row((_("Projected close"), wording.formats.rough_money(close.mid)), is_strong=True))
            rows.append(Row((_("80% range"), wording.formats.span(close.low, close.high))))
        elif wording.heading_for():
            rows.append(Row((wording.heading_for(), "")))
        return (
            FactList(_("Outlook"), _shape(figures, snapshot, wording), ("", ""), tuple(rows))
            if rows
            else None
        )


class DaysPanel(FactPanel):
    def describe(self, snapshot: Snapshot, wording: Wording) -> FactList | None:
        if (figures := snapshot.figures) is None or not figures.campaign or not figures.campaign.days:
            return None
        formats = wording.formats
        rows = tuple(
            Row(
                (formats.day(each.day), formats.short_money(each.amount), formats.change(each.change, 1)),
                is_strong=each.day == snapshot.day,
            )
            for each in figures.campaign.days
        )
        return FactList(
            _("Latest days"), _("vs {baseline}", baseline=wording.last_campaign()), ("", "", ""), rows
        )


@dataclass(frozen=True)
class ComparisonLine:
    name: str
    change: str
    details: tuple[str, ...]


class ComparisonsPanel(View[tuple[ComparisonLine, ...]]):
    @property
    def wanted_height(self) -> float:
        return TITLE_HEIGHT + 14 + _COMPARISON_HEIGHT * len(self.content or ())

    def describe(self, snapshot: Snapshot, wording: Wording) -> tuple[ComparisonLine, ...] | None:
        if (figures := snapshot.figures) is None or figures.headline is None:
            return None
        return tuple(_comparison(each, wording) for each in figures.changes) or None

    def draw(self, canvas: Canvas, box: Box, content: tuple[ComparisonLine, ...]) -> None:
        theme, body = canvas.theme, card(canvas, box, _("Compared with"))
        height = min(body.height / len(content), _COMPARISON_HEIGHT * 1.3)
        for place, line in enumerate(content):
            own = body.strip(place * height, height)
            canvas.rule(own)
            details = line.details[: int((height - 44) // 34)]
            own = own.centred(38 + 34 * len(details))
            colour = theme.of_change(line.change)
            taken = canvas.text(own.strip(0, 38), line.change, colour, weight=BOLD, align=RIGHT)
            canvas.text(own.strip(0, 38).inset(right=taken + 16), line.name, theme.figure, weight=MEDIUM)
            for number, detail in enumerate(details):
                canvas.text(own.strip(38 + 34 * number, 34), detail, theme.label)


def _comparison(change: Change, wording: Wording) -> ComparisonLine:
    name, formats = wording.baseline(change.baseline), wording.formats
    details = [wording.against(change)]
    if change.ratio is not None and change.their_amount is not None:
        then = {
            "amount": formats.short_money(change.their_amount),
            "day": formats.day(change.baseline.day, year=True),
        }
        details = [
            _("{amount} by the end of {day}", **then)
            if change.is_whole_day
            else _("{amount} by this time on {day}", **then)
        ]
        if change.stops_at is not None and change.our_amount is not None:
            details = [
                _(
                    "{ours} against {amount}, up to {time}",
                    ours=formats.short_money(change.our_amount),
                    amount=then["amount"],
                    time=wording.minute_of_day(change.stops_at),
                )
            ]
        details += [wording.like_for_like(change.like_for_like)] if change.like_for_like else []
    return ComparisonLine(name[:1].upper() + name[1:], formats.change(change.ratio, 1), tuple(details))


def _shape(figures: Figures, snapshot: Snapshot, wording: Wording) -> str:
    if not figures.shaped_by:
        return ""
    if figures.shaped_by[0] in snapshot.business.usual_days(snapshot.day):
        return _("from {days}", days=wording.weekdays(figures.shaped_by))
    baseline = next(
        each for each in snapshot.business.baselines(snapshot.day) if each.day == figures.shaped_by[0]
    )
    return _("from {days}", days=wording.baseline(baseline))
