"""Every channel by name, under its group."""

from dataclasses import dataclass
from functools import partial

from indicators.language import _
from indicators.model.dimensions import Group
from indicators.model.query import Narrowing
from indicators.snapshot.snapshot import Part
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM
from widgets.content.wording import Wording, group_name
from widgets.kit.canvas import RIGHT, Box, Canvas
from widgets.kit.view import PADDING, View, card, page_of

_LEAST_ROW = 40
_MOST_ROW = 68
_LEAST_BAR = 104


@dataclass(frozen=True)
class ChannelRow:
    name: str
    amount: str
    # None for a group's heading.
    length: float | None
    link: Narrowing
    is_overdue: bool = False
    change: str = ""


@dataclass(frozen=True)
class ChannelsContent:
    rows: tuple[ChannelRow, ...]
    gap: str
    turn: int


class ChannelsPanel(View[ChannelsContent]):
    part = Part.CHANNELS

    def wanted_height(self, width: float) -> float:
        return (
            PADDING + (_LEAST_ROW + 10) * (len(self.content.rows) + bool(self.content.gap))
            if self.content
            else 0
        )

    def describe(self, wording: Wording) -> ChannelsContent | None:
        if wording.figures is None or (channels := wording.figures.channels) is None:
            return None
        lines = [line for group in channels.groups for line in group.lines]
        if len(lines) < 2 and not channels.gap:
            return None
        longest, short = (
            max([1, *(line.amount for line in lines)]),
            partial(wording.formats.short_money, is_listed=True),
        )
        overdue = {delay.channel.id for delay in wording.snapshot.status.delays if delay.is_overdue}
        rows = []
        for group in channels.groups:
            is_ungrouped = len(channels.groups) == 1 and group.group is Group.OTHER
            rows.append(
                ChannelRow(
                    _("Channels") if is_ungrouped else group_name(group.group),
                    short(group.amount),
                    None,
                    ("channel_group", group.group.value),
                )
            )
            rows += [
                ChannelRow(
                    line.channel.name,
                    short(line.amount, symbol=False),
                    round(line.amount / longest, 3),
                    ("channel", line.channel.id),
                    line.channel.id in overdue,
                    "" if line.change is None else wording.formats.change(line.change),
                )
                for line in group.lines
            ]
        return ChannelsContent(tuple(rows), wording.gap(channels.gap), self.turn)

    def draw(self, canvas: Canvas, box: Box, content: ChannelsContent) -> None:
        theme = canvas.theme
        card(canvas, box)
        body = box.inset(PADDING, 14, PADDING, 14)
        is_paged = len(content.rows) * _LEAST_ROW > body.height - _LEAST_ROW * bool(content.gap)
        footer = body.strip(body.height - _LEAST_ROW, _LEAST_ROW)
        body = body.inset(bottom=_LEAST_ROW * bool(content.gap or is_paged))
        room = int(body.height // _LEAST_ROW)
        shown = page_of(len(content.rows), room, content.turn)
        pages = f"{-(-shown.stop // room)}/{-(-len(content.rows) // room)}" if is_paged and room else ""
        canvas.text(
            footer.inset(right=canvas.text(footer, pages, theme.label, align=RIGHT)),
            content.gap,
            theme.caution,
        )
        height = min(body.height / max(min(len(content.rows), room), 1), _MOST_ROW)
        lines = [row for row in content.rows if row.length is not None]
        changes = max((canvas.measure(row.change) + 18 for row in lines if row.change), default=0)
        amounts = max((canvas.measure(row.amount) for row in lines), default=0) + 18
        longest = max((canvas.measure(row.name) for row in lines), default=0)
        changes *= longest + amounts + changes + _LEAST_BAR <= body.width
        amounts += changes
        names = min(longest + 18, max((body.width - amounts) * 0.75, body.width - amounts - _LEAST_BAR + 18))
        for place, row in enumerate(content.rows[shown.start : shown.stop]):
            line = body.strip(place * height, height)
            canvas.link(line, row.link)
            if row.length is None:
                if place:
                    canvas.rule(line.strip(2, 1))
                line = line.inset(top=6 if place else 0)
                taken = canvas.text(line, row.amount, theme.figure, Size.TITLE, BOLD, RIGHT)
                canvas.text(line.inset(right=taken), row.name, theme.label, Size.TITLE, MEDIUM)
                continue
            colour = theme.caution if row.is_overdue else theme.figure
            canvas.text(line.inset(right=line.width - names + 12), row.name, colour)
            canvas.text(line, row.change * bool(changes), theme.label, align=RIGHT)
            canvas.text(line.inset(right=changes), row.amount, colour, align=RIGHT)
            track = line.inset(names, right=amounts)
            if row.is_overdue:
                late = "■ " + _("late")
                canvas.text(track, late if canvas.measure(late) <= track.width else "■", colour)
            elif row.length > 0:
                canvas.fill(
                    Box(track.x, track.y, max(track.width * row.length, 3), track.height).centred(16),
                    theme.accent,
                    4,
                )
