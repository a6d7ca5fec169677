"""Sales by channel, within their groups."""

from dataclasses import dataclass

from indicators.engine.summary import Summary
from indicators.figures.progress import TargetProgress, known, progress
from indicators.model.dimensions import Channel, Group


@dataclass(frozen=True)
class ChannelLine:
    channel: Channel
    amount: int
    net: int
    change: float | None = None
    target: TargetProgress | None = None


@dataclass(frozen=True)
class ChannelGroup:
    group: Group
    amount: int
    lines: tuple[ChannelLine, ...]


@dataclass(frozen=True)
class Channels:
    groups: tuple[ChannelGroup, ...]
    # The headline less the sum of the channels.
    gap: int


def channels_of(by_channel: Summary, total: int) -> Channels | None:
    sales, roster = by_channel.sales, by_channel.grouping.roster
    if not sales:
        return None
    lines = [
        ChannelLine(
            channel,
            sales.amounts.item(number),
            sales.net.item(number),
            known(by_channel.change[number]),
            progress(by_channel, number, has_pace=False),
        )
        for number, channel in enumerate(roster.channels)
        if sales.has_rows[number] or (not roster.scope.fields and channel.id in roster.dimensions.channels)
    ]
    lines.sort(key=lambda line: (-line.amount, line.channel.id))
    by_group = {group: tuple(line for line in lines if line.channel.group is group) for group in Group}
    groups = tuple(
        ChannelGroup(group, sum(line.amount for line in own), own) for group, own in by_group.items() if own
    )
    return Channels(groups, total - sum(line.amount for line in lines))
