"""Why a figure is in doubt, and what was compared with what."""

from datetime import date

from indicators.language import _, ngettext
from indicators.model.contract import (
    CHANNEL_DAY,
    CHANNEL_MINUTE,
    HEARTBEAT,
    STORE_DAY,
    STORE_HOUR,
    TOTAL_DAY,
    TOTAL_HOUR,
    RouteName,
)
from indicators.model.doubts import Doubt, Outcome, Reason, Witness
from indicators.snapshot.snapshot import Part
from widgets.content.status_wording import StatusWording
from widgets.content.wording import route_name

_SIZED = (Reason.SHORT, Reason.OVER, Reason.FELL, Reason.MEMBERS, Reason.UNITEMISED)


def copy_name(witness: Witness) -> str:
    """For support, who know the indicators by name."""
    indicator = "day_sales" if witness.indicator is HEARTBEAT else witness.indicator.name
    return f"{route_name(witness.route)} {indicator}"


def outcome_name(outcome: Outcome) -> str:
    return {
        Outcome.AGREES: _("agrees"),
        Outcome.DIFFERS: _("differs"),
        Outcome.OVERRULED: _("overruled"),
        Outcome.WAITING: _("comparing…"),
        Outcome.BEHIND: _("behind"),
        Outcome.MOVES: _("moves with it"),
    }[outcome]


class DoubtWording(StatusWording):
    def why_marked(self) -> str:
        """One sentence, or none if no doubt marks the figure or makes it stale."""
        gravest = next((each for each in self._status.doubts if not each.is_minor), None)
        return self.why(gravest, self._status.route) if gravest else ""

    def doubts(self) -> dict[str, date | None]:
        """A sentence for each doubt of the figure and then of its baselines, with the first day to open."""
        status = self._status
        found = (each for each in (*status.doubts, *status.baseline_doubts) if not each.is_minor)
        return {self.why(each, status.route): min(each.days, default=None) for each in found}

    def why(self, doubt: Doubt, route: RouteName | None) -> str:
        text = self._why(doubt, route)
        return _("{days}: {doubt}", days=self.some_days(doubt.days), doubt=text) if doubt.days else text

    def _why(self, doubt: Doubt, route: RouteName | None) -> str:
        amount, time = self.formats.short_money(doubt.amount or 0), self.time(doubt.since)
        witness = _witness_name(doubt.witness, route) if doubt.witness else ""
        if doubt.reason is Reason.NO_RATE:
            return _(
                "There is no exchange rate for {currency}, so {amount} is left out.",
                currency=doubt.currency,
                amount=self.in_its_currency(doubt),
            )
        if self._status.has_several_currencies and doubt.reason in _SIZED:
            return (
                _("The sales differ from {witness}.", witness=witness)
                if witness
                else _("The sales have failed a check.")
            )
        if doubt.reason is Reason.STALLED and doubt.amount:
            return _(
                "This total has stood still since {time}, and is {amount} short of {witness}.",
                time=time,
                amount=amount,
                witness=witness,
            )
        if doubt.reason is Reason.FELL and doubt.makes_stale:
            return _(
                "Sales fell by {amount} at the source, so these are the figures from before.", amount=amount
            )
        return {
            Reason.SHORT: _("This total is {amount} short of {witness}.", amount=amount, witness=witness),
            Reason.OVER: _(
                "This total is {amount} above {witness}, and one of them is wrong.",
                amount=amount,
                witness=witness,
            ),
            Reason.STALLED: _(
                "This total has stood still since {time}, while sales go on in {witness}.",
                time=time,
                witness=witness,
            ),
            Reason.FELL: _(
                "Sales fell by {amount} at {time}, and nothing has confirmed it.", amount=amount, time=time
            ),
            Reason.REJECTED: ngettext(
                "{count} record since {time} could not be read, so its sales may be missing.",
                "{count} records since {time} could not be read, so their sales may be missing.",
                doubt.count,
                time=time,
            ),
            Reason.UNREADABLE: _("Most records since {time} could not be read.", time=time),
            Reason.EXPIRED: _("Kafka no longer holds the start of the day, so its sales may be missing."),
            Reason.TOO_LARGE: _("Some amounts are far too large to be sales."),
            Reason.DISPUTED: _("The standby job last found the primary short."),
            Reason.ORDERS: _(
                "The count of orders differs by {count:,} from {witness}.", count=doubt.count, witness=witness
            )
            if witness
            else _("The count of orders cannot be right."),
            Reason.MEMBERS: _(
                "Members' sales differ by {amount} from {witness}.", amount=amount, witness=witness
            )
            if witness
            else _("Members' sales are {amount} above all sales.", amount=amount),
            Reason.MISSING: _("The source has no figures, though stores were open."),
            Reason.CHANGED: _("There has been a change that these figures lack."),
            Reason.UNFINISHED: _("Sales are in only through {time}.", time=time),
            Reason.UNITEMISED: _(
                "The sales of all products together differ by {amount} from the day's sales.", amount=amount
            ),
        }[doubt.reason]

    def stale_parts(self) -> list[str]:
        sentences = []
        for part, since in self._status.stale_parts.items():
            time = self.time(since)
            sentences.append(
                {
                    Part.CHANNELS: _(
                        "The channels' figures are as of {time}: their feed stands still.", time=time
                    ),
                    Part.STORES: _(
                        "The stores' figures are as of {time}: their feed stands still.", time=time
                    ),
                    Part.HOURS: _("Sales by hour are as of {time}: their feed stands still.", time=time),
                    Part.MINUTES: _("Sales by minute are as of {time}: their feed stands still.", time=time),
                }[part]
            )
        return sentences

    def cautions(self) -> list[str]:
        """All that goes with the figures when they leave the screen."""
        found = (
            self.caveat()[0],
            *self.doubts(),
            *self.stale_parts(),
            self.pin(),
            self.step(),
            *self.restatements(),
            self.history_age(),
            self.skipped(),
        )
        return list(filter(None, found))


def _witness_name(witness: Witness, route: RouteName | None) -> str:
    if witness.route is not route:
        names = {RouteName.TABLES: _("the database"), RouteName.STANDBY: _("the standby")}
        return names.get(witness.route, route_name(witness.route))
    return {
        HEARTBEAT: _("the pipeline's control total"),
        CHANNEL_MINUTE: _("the totals by minute"),
        TOTAL_HOUR: _("the totals by hour"),
        CHANNEL_DAY: _("the totals by channel"),
        STORE_DAY: _("the totals by store"),
        STORE_HOUR: _("the totals by store"),
        TOTAL_DAY: _("the day's total"),
    }.get(witness.indicator, _("the totals by brand"))
