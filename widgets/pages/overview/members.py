"""Paid sales split among existing members, new members and everyone else."""

from dataclasses import dataclass

from indicators.language import _
from themes.tokens import Size
from themes.typeface import BOLD
from widgets.content.wording import Wording
from widgets.kit.canvas import RIGHT, Box, Canvas
from widgets.kit.view import PADDING, View, card


@dataclass(frozen=True)
class MembersContent:
    share: str
    # Each part's label and its share of the bar.
    parts: tuple[tuple[str, float], ...]


class MembersPanel(View[MembersContent]):
    def wanted_height(self, width: float) -> float:
        return 160

    def describe(self, wording: Wording) -> MembersContent | None:
        if wording.figures is None or (members := wording.figures.members) is None:
            return None
        shares = {_("members"): members.member}
        if members.existing is not None and members.new is not None:
            shares = {_("existing"): members.existing, _("new"): members.new}
        shares[_("non-members")] = members.non_member
        percent = wording.formats.percent
        parts = tuple(
            (_("{share} {who}", share=percent(share), who=name), round(share, 3))
            for name, share in shares.items()
        )
        return MembersContent(percent(members.member), parts)

    def draw(self, canvas: Canvas, box: Box, content: MembersContent) -> None:
        theme = canvas.theme
        body = card(canvas, box, _("Member sales")).centred(78)
        canvas.text(
            box.inset(right=PADDING).strip(18, 40), content.share, theme.figure, Size.HEADING, BOLD, RIGHT
        )
        colours = [*(theme.accent, theme.accent_soft)[: len(content.parts) - 1], theme.track]
        bar, legend = body.strip(6, 18), body.strip(38, 36)
        for number in reversed(range(len(colours))):
            canvas.meter(bar, sum(share for _name, share in content.parts[: number + 1]), colours[number])
        for (label, _share), colour in zip(content.parts, colours, strict=True):
            if canvas.measure(label) + 28 > legend.width:
                break
            canvas.fill(Box(legend.x, legend.y, 18, legend.height).centred(18), colour, 5)
            legend = legend.inset(canvas.text(legend.inset(28), label, theme.label) + 56)
