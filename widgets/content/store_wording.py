"""The sentences about flags, incidents and notes, for screens, reports and alerts alike."""

from indicators.anomalies.findings import Flag, FlagKind, Incident, Standing, Unjudged
from indicators.anomalies.follow_up import CatchUp, Note
from indicators.anomalies.gaps import LEAST_EXPECTED_ORDERS
from indicators.anomalies.usual import LEAST_PEERS
from indicators.figures.ranking import Stores
from indicators.language import _, dotted, ngettext
from indicators.model.business import Baseline
from indicators.model.dimensions import Store
from widgets.content.wording import Wording

FLAG_MARKS = {"silent": "■", "low": "▼", "high": "▲", "fallen": "▼", "slipping": "▼"}
INCIDENT_MARK, HANDLED_MARK = "●", "✓"


def flag_word(kind: FlagKind) -> str:
    return {
        "silent": _("silent"),
        "low": _("low"),
        "high": _("high"),
        "fallen": _("fallen"),
        "slipping": _("slipping"),
    }[kind]


def standing_words(standing: Standing) -> str:
    return {
        Standing.NORMAL: "",
        Standing.TOO_SMALL: _("Too small to judge"),
        Standing.NOT_JUDGED: _("Not judged"),
        Standing.OUT_OF_HOURS: _("Shut at this hour"),
        Standing.NEW: _("New store"),
        Standing.LATE_CHANNEL: _("Its channel is late"),
        Standing.IN_INCIDENT: _("Part of an incident"),
        Standing.CLOSED: _("Closed"),
        Standing.DAY_OFF: _("Day off"),
    }[standing]


def why_unjudged(reason: Unjudged) -> str:
    return {
        "no_stores": _("No store has figures to judge yet."),
        "loading": _("Loading history to judge stores by."),
        "no_history": _("Stores are judged once there is an earlier day to compare with."),
        "few_peers": _(
            "Judging stores by their peers takes at least {count} with history.", count=LEAST_PEERS
        ),
        "too_early": _("With only daily totals as history, stores are judged later in the day."),
        "day_off": _("This is a day off for every store."),
        "narrowed": _("Stores are judged on all their sales, not on one hour's or one product's."),
    }[reason]


class StoreWording:
    def __init__(self, wording: Wording) -> None:
        self._wording, self._formats = wording, wording.formats

    def finding(self, flag: Flag) -> str:
        """In a few words."""
        if flag.kind == "silent":
            since = flag.silent_since
            return (
                _("No sale since {time}", time=self._wording.time(since)) if since else _("No sale all day")
            )
        if flag.since and flag.is_well_today:
            return _("Weak since {day}, but not today", day=self._formats.day_of_month(flag.since))
        if flag.since:
            return _(
                "{share} short since {day}",
                share=self._formats.percent(1 - flag.ratio),
                day=self._formats.day_of_month(flag.since),
            )
        if flag.ranks:
            return _("Rank {then} → {now}", then=flag.ranks[0], now=self._formats.count(flag.ranks[1]))
        if flag.kind == "high":
            return _("{times:.1f}× expected", times=flag.ratio)
        return _("{share} of expected", share=self._formats.percent(flag.ratio))

    def reason(self, flag: Flag) -> str:
        """In one line."""
        count, cause = self._formats.count, ""
        if flag.kind == "silent" and flag.expected_orders:
            cause = _("{count} orders due", count=count(round(flag.expected_orders)))
        elif flag.is_about_order_size:
            cause = _("larger orders") if flag.kind == "high" else _("smaller orders")
        elif flag.expected_orders:
            cause = _(
                "{seen} orders, not {due}", seen=count(flag.orders), due=count(round(flag.expected_orders))
            )
        if flag.ranks:
            return _(
                "No. {then} {when}, now {now}",
                then=flag.ranks[0],
                when=self._wording.last_campaign(),
                now=count(flag.ranks[1]),
            )
        return dotted(self.finding(flag), cause)

    def state(self, number: int, stores: Stores) -> str:
        """Of a store in a list."""
        store_id, flag, desk = stores.roster[number].id, stores.flags.get(number), self._wording.snapshot.desk
        if note := desk.handling(store_id, flag):
            return f"{HANDLED_MARK} " + _("Handled by {who}", who=note.by)
        if flag and store_id in desk.snoozed_until:
            return _("Snoozed to {time}", time=self._wording.time(desk.snoozed_until[store_id]))
        if flag:
            return f"{FLAG_MARKS[flag.kind]} {self.finding(flag)}"
        if desk.catch_up and store_id in desk.catch_up.cleared:
            return _("Flag cleared")
        standing = Standing(stores.standings[number])
        return "" if stores.unjudged and standing is Standing.NOT_JUDGED else standing_words(standing)

    def evidence(self, flag: Flag) -> str:
        """What the finding rests on, as a sentence."""
        count, money = self._formats.count, self._formats.rough_money(abs(flag.money))
        if flag.since:
            return _(
                "It is {money} short of its earlier weeks, at the chain's pace.",
                money=money,
            )
        if flag.kind == "fallen":
            return _(
                "Had it kept its share of {campaign}, it would have sold {money} more.",
                campaign=self._wording.last_campaign(),
                money=money,
            )
        if flag.expected_orders is None:
            if flag.kind == "silent":
                return _("About {money} was expected in that time. Its peers are trading.", money=money)
            return _("It is judged on sales alone, as the feed has no order counts.")
        due = count(round(flag.expected_orders))
        if flag.kind == "silent":
            return _(
                "At its peers' pace it has missed {due} orders, worth {money}.",
                due=due,
                money=money,
            )
        if flag.is_about_order_size and flag.orders:
            size = self._formats.percent(flag.ratio * flag.expected_orders / flag.orders)
            return _(
                "It took {seen} orders ({due} expected), at {size} of their usual value.",
                seen=count(flag.orders),
                due=due,
                size=size,
            )
        return _(
            "It took {seen} orders where {due} were expected, at the pace of its peers.",
            seen=count(flag.orders),
            due=due,
        )

    def why_no_flag(self, standing: Standing, stores: Stores) -> str:
        snapshot, why = self._wording.snapshot, self._why_no_flag(standing, stores)
        return why if snapshot.period.is_one_day else dotted(self._formats.day_of_month(snapshot.day), why)

    def _why_no_flag(self, standing: Standing, stores: Stores) -> str:
        return {
            Standing.TOO_SMALL: _(
                "Under {count} orders are expected so far, so only a silence would be flagged.",
                count=LEAST_EXPECTED_ORDERS,
            ),
            Standing.OUT_OF_HOURS: _("Nothing is expected of it outside its opening hours."),
            Standing.NEW: _("It has too little history of its own, so only a silence would be flagged."),
            Standing.LATE_CHANNEL: _("It is not judged on a channel whose orders are overdue."),
            Standing.IN_INCIDENT: _("It is down together with many others, which is reported once."),
            Standing.CLOSED: _("It is not open on this day, so nothing is expected of it."),
        }.get(standing) or (
            why_unjudged(stores.unjudged) if stores.unjudged else _("It has no history, or too few peers.")
        )

    def incident_title(self, incident: Incident) -> str:
        names = {
            "chain": _("The whole chain"),
            "region": _("{name} region", name=incident.name),
            "channel": _("{name} channel", name=incident.name),
        }
        name = names[incident.level if incident.name else "chain"]
        return ngettext("{name}, {count} store", "{name}, {count} stores", incident.stores, name=name)

    def incident_reason(self, incident: Incident) -> str:
        share = self._formats.percent(incident.ratio)
        if incident.since is None:
            return _("{share} of expected", share=share) if incident.ratio else _("No sale all day")
        time = self._wording.time(incident.since)
        if incident.ratio:
            return _("Down since {time} · {share} of expected", time=time, share=share)
        return _("No sale since {time}", time=time)

    def yardstick(self, stores: Stores) -> str:
        """What stores are compared with, or why they are not."""
        if (yardstick := stores.yardstick) is None:
            return why_unjudged(stores.unjudged or "no_history")
        if yardstick.kind == "weeks":
            days = self._wording.weekdays(yardstick.days)
        else:
            days = self._wording.baseline(Baseline(yardstick.days[0], yardstick.kind))
        text = (
            _("Expected: each store's share of {days}, at its peers' pace today", days=days)
            if yardstick.has_hours
            else _("Expected: each store's share of the daily totals of {days}", days=days)
        )
        if any(each.kind == "fallen" for each in stores.flags.values()):
            text = _(
                "Expected: its share of {days}, or of {campaign} if it has fallen",
                days=days,
                campaign=self._wording.last_campaign(),
            )
        return text if yardstick.has_orders else f"{text} · " + _("no order counts")

    def note(self, note: Note) -> str:
        said = _("{who} at {time}", who=note.by, time=self._wording.time(note.at))
        return f"{said}: {note.text}" if note.text else said

    def catch_up(self, missed: CatchUp) -> str:
        parts = [
            _("{money} sold", money=self._formats.short_money(missed.sold)),
            ngettext("{count} new flag", "{count} new flags", len(missed.raised)),
            _("{count} cleared", count=len(missed.cleared)) if missed.cleared else "",
            ngettext("{count} note", "{count} notes", len(missed.noted)) if missed.noted else "",
        ]
        span = _(
            "While offline, {start}–{end}",
            start=self._wording.time(missed.since),
            end=self._wording.time(missed.until),
        )
        return dotted(span, *parts)

    def contact(self, store: Store) -> str:
        return self._formats.private(dotted(store.manager, store.phone), "")
