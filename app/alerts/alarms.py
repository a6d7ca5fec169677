"""What is wrong in a snapshot, and what is known to be right again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from indicators.anomalies.findings import Flag, Standing
from indicators.figures.ranking import Stores
from indicators.language import _, dotted
from indicators.model.dimensions import Store
from indicators.snapshot.screens import Screen
from indicators.snapshot.snapshot import Part, Snapshot, State
from indicators.snapshot.sources import Sources
from widgets.content.source_wording import SourceWording
from widgets.content.store_wording import StoreWording
from widgets.content.wording import route_name

Audience = Literal["stores", "support"]


@dataclass(frozen=True)
class Alarm:
    """It is sent once for its `key`, and again only if its `kind` changes."""

    key: str
    kind: str
    audience: Audience
    text: str
    when_cleared: str
    regions: frozenset[str] = frozenset()
    # An alarm about one day's sales ends with that day, and has not thereby cleared.
    day: date | None = None


class Alarms:
    """An alarm that is neither `raised` nor clear is one that the snapshot cannot speak for."""

    def __init__(self, snapshot: Snapshot, *, expects_job: bool, pin_seconds: float) -> None:
        assert snapshot.sources is not None
        self.day = snapshot.day
        self._status = snapshot.status
        self._wording = SourceWording(snapshot, snapshot.sources)
        self._words = StoreWording(self._wording)
        self._unknown: set[str] = set()
        stores = snapshot.figures.stores if snapshot.figures else None
        self._is_live = snapshot.status.state is State.LIVE and not snapshot.status.doubt
        is_current = self._is_live and Part.STORES not in snapshot.status.stale_parts
        self._is_judged = is_current and stores is not None and not stores.unjudged
        alarms = [*self._routes(snapshot.sources), *self._fleet(snapshot.sources, expects_job, pin_seconds)]
        alarms += self._stores(stores) if stores and self._is_judged else ()
        alarms += self._walls(snapshot.sources.screens or ())
        self._knows_screens = snapshot.sources.screens is not None
        recent = snapshot.figures.recent if snapshot.figures and self._is_judged else None
        if recent and stores:
            alarms += [self._flagged(stores.roster[each.store], each) for each in recent.flags]
        self._knows_weeks = recent is not None
        self.raised = {each.key: each for each in alarms}

    def is_clear(self, alarm: Alarm) -> bool:
        can_tell = (
            self._is_judged if alarm.audience == "stores" else self._is_live or alarm.key in ("job", "pin")
        )
        can_tell = self._knows_screens if alarm.kind == "dark" else can_tell
        can_tell &= alarm.kind != "slipping" or self._knows_weeks
        return can_tell and alarm.key not in self.raised and alarm.key not in self._unknown

    def _stores(self, stores: Stores) -> Iterator[Alarm]:
        words, short = self._words, self._wording.formats.rough_money
        for each in stores.incidents:
            text = f"{words.incident_title(each)}: {words.incident_reason(each)} · {short(each.money)}"
            cleared = _("{name} is trading again.", name=each.name or _("The whole chain"))
            yield Alarm(
                f"{each.level} {each.id}", "incident", "stores", text, cleared, each.regions, self.day
            )
        for number, flag in stores.flags.items():
            if flag.kind not in ("high", "slipping"):
                yield self._flagged(stores.roster[number], flag)
        hidden = (stores.standings == Standing.IN_INCIDENT) | (stores.standings == Standing.LATE_CHANNEL)
        self._unknown.update(f"store {stores.roster[number].id}" for number in hidden.nonzero()[0].tolist())
        self._unknown.update(f"channel {each.channel.id}" for each in self._status.delays if each.is_overdue)

    def _flagged(self, store: Store, flag: Flag) -> Alarm:
        name, words = f"{store.name} ({store.region})" if store.region else store.name, self._words
        regions = frozenset(filter(None, [store.region]))
        after = self._wording.formats.rough_money(flag.money), words.contact(store)
        if flag.kind == "slipping":
            # It has no day, so it is told once for the whole slump, and not again every morning.
            text = dotted(f"{name}: {words.finding(flag)}", *after)
            cleared = _("{name} is no longer slipping.", name=name)
            return Alarm(f"slipping {store.id}", "slipping", "stores", text, cleared, regions)
        kind = "silent" if flag.kind == "silent" else "short"
        text = dotted(f"{name}: {words.reason(flag)}", *after)
        cleared = _("{name} is no longer flagged.", name=name)
        return Alarm(f"store {store.id}", kind, "stores", text, cleared, regions, self.day)

    def _walls(self, screens: Sequence[Screen]) -> Iterator[Alarm]:
        for each in (each for each in screens if each.is_wall and each.is_dark):
            since = self._wording.time(each.seen_at)
            text = _("The wall {name} has been dark since {time}.", name=each.name, time=since)
            cleared = _("The wall {name} is no longer listed as dark.", name=each.name)
            yield Alarm(f"wall {each.account} {each.name}", "dark", "support", text, cleared)

    def _routes(self, sources: Sources) -> Iterator[Alarm]:
        status, wording = self._status, self._wording
        if status.doubt and status.state is State.LIVE:
            text = _("The total is in doubt. {why}", why=wording.why_marked())
            yield Alarm("doubt", "doubt", "support", text, _("The total is no longer in doubt."))
            return
        if not self._is_live:
            if status.is_settled or status.state is State.STALE:
                yield Alarm("stale", "stale", "support", self._why_stale(), _("Figures are live again."))
            return
        if status.route and status.route is not (best := sources.routes[0]).name:
            text = _(
                "Failover: figures come from {route}. {best} is {state}.",
                route=route_name(status.route),
                best=route_name(best.name),
                state=wording.route_state(best)[0].lower(),
            )
            cleared = _("Figures come from {route} again.", route=route_name(best.name))
            yield Alarm("failover", status.route, "support", text, cleared)
        for part, text in zip(status.stale_parts, wording.stale_parts(), strict=True):
            yield Alarm(f"part {part}", "stale", "support", text, _("Every panel is live again."))
        for each in (each for each in status.delays if each.is_overdue):
            name, since = each.channel.name, wording.time(each.through)
            text = _("The total is partial: {channel} is missing since {time}.", channel=name, time=since)
            cleared = _("{channel} has caught up.", channel=name)
            yield Alarm(f"late {each.channel.id}", "late", "support", text, cleared)

    def _why_stale(self) -> str:
        status, wording = self._status, self._wording
        sentences = [
            _("Screens are not live: no usable route is fresh."),
            _("The last figures are from {time}.", time=wording.time(status.as_of)) if status.as_of else "",
            wording.why_marked(),
            *status.problems[:2],
        ]
        return " ".join(filter(None, sentences))

    def _fleet(self, sources: Sources, expects_job: bool, pin_seconds: float) -> Iterator[Alarm]:
        if not sources.is_informed:
            self._unknown |= {"job", "pin"}
            return
        (_state, detail, is_faulty), switch, now = self._wording.job(), sources.switch, self._status.now
        if is_faulty and (expects_job or sources.job):
            kind, text = (
                ("faulty", _("The standby job has a fault."))
                if sources.has_job(now)
                else ("dead", _("The standby job is not running."))
            )
            yield Alarm("job", kind, "support", f"{text} {detail}", _("The standby job is working again."))
        if switch and switch.pinned and now - (switch.changed_at or 0) >= pin_seconds * 1000:
            text = _(
                "{pin} since {time}, by {who}: {reason}",
                pin=self._wording.pin(),
                time=self._wording.time(switch.changed_at or now),
                who=switch.changed_by,
                reason=switch.reason,
            )
            yield Alarm("pin", switch.link, "support", text, _("The pin on all screens is released."))
        elif switch and switch.pinned:
            self._unknown.add("pin")
