"""Connects, samples, previews and saves for the set-up window. Each call to a server is off its thread."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from itertools import count
from pathlib import Path
from typing import TypeVar

from app.export.saving import write_whole
from app.host.paths import own_settings, remember_settings
from app.runtime.threads import in_thread
from app.settings.file import load_settings, parse_settings
from app.settings.passwords import keep_password
from app.settings.wiring import source_of
from app.setup import browsing
from app.setup.drafting import draft
from app.setup.previews import preview_source, preview_switch
from app.setup.suggesting import suggest, times_in
from datasource.connections.database import Database
from datasource.connections.kafka_access import KafkaAccess
from datasource.connections.source import Source
from datasource.decode.naming import Naming
from datasource.problem import Problem
from datasource.secret import Secret
from indicators.language import _, dotted
from indicators.model.contract import HEARTBEAT, INDICATORS, Link
from widgets.kit.controls import Refusal
from widgets.setup.controls import Found, Origin, Pick, Preview, SampleRows, Servers

Result = TypeVar("Result")

_ROWS_SHOWN = 30


async def _attempt(job: Callable[[], Result]) -> Result | Refusal:
    try:
        return await in_thread(job)
    except Problem as problem:
        # The usual advice, to set a variable or run the set-up, is no help inside it.
        return Refusal(
            _("The server refused the user name or the password.")
            if "__PASSWORD" in str(problem)
            else str(problem)
        )


class ServerSetter:
    def __init__(self, path: Path | None) -> None:
        self.path = path or own_settings()
        self._known: list[Origin] = []
        self._servers = Servers()
        self._samples: dict[Origin, browsing.Sampled] = {}

    async def connect(self, servers: Servers) -> Found | Refusal:
        self._servers, self._samples = servers, {}
        if not (servers.address or servers.brokers):
            return Refusal(_("Give the database's address, or Kafka's."))
        return await _attempt(self._list)

    async def sample(self, place: Origin) -> tuple[SampleRows, Pick] | Refusal:
        def read() -> tuple[SampleRows, Pick]:
            source = self._source()
            if source.kafka and place.kind == "topic":
                sampled = asyncio.run(browsing.sample_topic(source.kafka, place.name))
            else:
                assert source.database is not None
                sampled = browsing.sample_table(source.database, place.name)
            self._samples[place] = sampled
            rows = [
                ["" if row.get(each) is None else str(row[each]) for each in sampled.columns]
                for row in sampled.rows[:_ROWS_SHOWN]
            ]
            return SampleRows(sampled.columns, rows), suggest(place, sampled)

        return await _attempt(read)

    async def preview(self, picks: Sequence[Pick]) -> Preview | Refusal:
        """Each route apart, since either may be mapped wrongly."""
        try:
            source, kinds = self._source(picks), self._kinds(picks)
            sales = [each for each in picks if each.role == "sales"]
            standby = [replace(each, role="sales") for each in picks if each.role == "standby"]
            if not kinds:
                raise Problem(_("Tick a topic or table of the primary's sales too."))
            primary = self._source([*sales, *(each for each in picks if each.role == "stores")])
            routes = {"topic": replace(primary, database=None), "table": replace(primary, kafka=None)}
            first, *others = [
                await preview_source(route, self._last_day(sales))
                for kind, route in routes.items()
                if kind in kinds
            ]
            details = [*first.details, *(dotted(each.total, *each.details) for each in others)]
            if standby:
                own = replace(self._source(standby), kafka=None)
                others.append(await preview_source(own, self._last_day(standby)))
                details.append(_("On the standby: {total}", total=others[-1].total))
            if any(each.role == "switch" for each in picks):
                details.append(await in_thread(lambda: preview_switch(source)))
        except Problem as problem:
            return Refusal(str(problem))
        details += [
            _("Stores are named from {name}.", name=each.place.name)
            for each in picks
            if each.role == "stores"
        ]
        return Preview(
            first.total, details, "\n".join(filter(None, (each.warning for each in (first, *others))))
        )

    def _last_day(self, picks: Sequence[Pick]) -> date:
        times = (times_in(self._samples[each.place], each.fields.get("time", ""))[1] for each in picks)
        return max((each.date() for own in times for each in own), default=date.max)

    async def save(self, picks: Sequence[Pick]) -> str | Refusal:
        def write() -> str:
            text, said = self._draft(picks), []
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                if self.path.exists() and self.path.read_bytes() != text.encode():
                    kept = next(
                        each
                        for number in count(1)
                        if not (each := self.path.with_suffix(f".old{number}.toml")).exists()
                    )
                    self.path.rename(kept)
                    said.append(_("The settings that were there are kept as {path}.", path=kept))
            except OSError as error:
                raise Problem(f"Cannot write {self.path}: {error.strerror}.") from None
            write_whole(self.path, text.encode())
            remember_settings(self.path)
            source = self._source(picks)
            kept_passwords = [
                _keep(each) for each in (source.kafka, source.database) if each and each.password
            ]
            opening = _(
                "The settings are saved as {path}. They hold no password, "
                "so you can hand the file to colleagues.",
                path=self.path,
            )
            return "\n\n".join(dict.fromkeys([opening, *said, *kept_passwords]))

        return await _attempt(write)

    def _draft(self, picks: Sequence[Pick]) -> str:
        """A server that has nothing to read is left out, or the board would report it as a fault."""
        servers = self._servers if "topic" in self._kinds(picks) else replace(self._servers, brokers="")
        return draft(servers, picks, self._samples)

    def _kinds(self, picks: Sequence[Pick]) -> set[str]:
        return {each.kind for each in (*self._known, *(pick.place for pick in picks if pick.role == "sales"))}

    def _source(self, picks: Sequence[Pick] | None = None) -> Source:
        """With no `picks`, it has every server, for browsing."""
        text = draft(self._servers, (), {}) if picks is None else self._draft(picks)
        source, servers = source_of(parse_settings(text, self.path)), self._servers
        return replace(
            source,
            kafka=source.kafka
            and replace(source.kafka, password=Secret(servers.kafka_password) or source.kafka.password),
            database=source.database
            and replace(source.database, password=Secret(servers.password) or source.database.password),
        )

    def _list(self) -> Found:
        self._known = []
        source, naming = self._source(), Naming()
        places = [
            Origin("table", each)
            for each in (browsing.list_tables(source.database) if source.database else ())
        ]
        places += [
            Origin("topic", each)
            for each in (asyncio.run(browsing.list_topics(source.kafka)) if source.kafka else ())
        ]
        sales = [name for name in INDICATORS if name != HEARTBEAT.name]
        ours = {Origin("topic", naming.topic(name)) for name in sales} | {
            Origin("table", naming.table(name, link)) for name in sales for link in Link
        }
        if not places:
            raise Problem(_("The connection works, but this account sees no topic or table."))
        self._known = [each for each in places if each in ours]
        return Found(places, self._known)


class LoginSetter:
    def __init__(self, path: Path) -> None:
        self.path, source = path, source_of(load_settings(path))
        kafka = source.kafka if source.kafka and source.kafka.username else None
        self._servers = [each for each in (source.database, source.standby_database, kafka) if each]
        self.accounts: Sequence[str] = [
            f"{each.account} ({'Kafka' if each is kafka else 'MySQL'})" for each in self._servers
        ]

    async def save(self, passwords: Sequence[str]) -> str | Refusal:
        def check_and_keep() -> str:
            servers = [
                replace(each, password=Secret(given) or each.password)
                for each, given in zip(self._servers, passwords, strict=True)
            ]
            for each in servers:
                browsing.list_tables(each) if isinstance(each, Database) else asyncio.run(
                    browsing.list_topics(each)
                )
            remember_settings(self.path)
            kept = [_keep(each) for each, given in zip(servers, passwords, strict=True) if given]
            return "\n\n".join(
                dict.fromkeys([_("From now on, Salesdeck opens on {path}.", path=self.path), *kept])
            )

        return await _attempt(check_and_keep)


def _keep(server: Database | KafkaAccess) -> str:
    if keep_password(server.password_variable, server.account, server.password or Secret("")):
        return _("The password is in this computer's keyring.")
    return _(
        "This computer has no keyring, so the password lasts only until the board is closed. "
        "After that, set {variable}, or run `salesdeck setup` again.",
        variable=server.password_variable,
    )
