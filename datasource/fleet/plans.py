"""Writes targets, campaigns, events and days off for every screen. Each call blocks."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy.exc import DBAPIError

from datasource.connections.database import Database, is_not_granted
from datasource.decode.dimension_rows import CLOSURE_SPEC, OCCASION_SPEC, TARGET_SPEC, DimensionSpec
from datasource.decode.rows import Decoding
from datasource.problem import Problem
from datasource.sql.discovery import Discovery
from indicators.language import _
from indicators.model.business import Campaign, Event
from indicators.model.dimensions import Closure, TargetKey
from indicators.model.money import to_text


class Plans:
    def __init__(self, database: Database, decoding: Decoding) -> None:
        self._database, self._decoding = database, decoding

    def set_target(self, key: TargetKey, amount: int) -> None:
        """Zero takes it away."""
        place = {"period": str(key.period), "scope": key.level, "scope_id": key.id}
        stored = amount if self._database.is_embedded else to_text(amount)
        self._replace(TARGET_SPEC, (place, {"amount": stored} if amount else None))

    def add(self, occasion: Campaign | Event) -> None:
        if not occasion.name:
            raise Problem(_("Give it a name."))
        days = (
            {}
            if isinstance(occasion, Event)
            else {"last_day": occasion.last_day, "paired_first_day": occasion.paired_first_day}
        )
        self._replace(
            OCCASION_SPEC, (_key_of(occasion), {name: str(day) for name, day in days.items() if day})
        )

    def remove(self, occasion: Campaign | Event) -> None:
        self._replace(OCCASION_SPEC, (_key_of(occasion), None))

    def change_closures(self, added: Sequence[Closure], removed: Sequence[Closure]) -> None:
        def key(closure: Closure) -> dict[str, str]:
            return {name: str(getattr(closure, name)) for name in ("first_day", "scope", "scope_id")}

        rows = ((key(each), {"last_day": str(each.last_day), "reason": each.reason}) for each in added)
        self._replace(CLOSURE_SPEC, *((key(each), None) for each in removed), *rows)

    def _replace(
        self, spec: DimensionSpec, *rows: tuple[Mapping[str, str], Mapping[str, Any] | None]
    ) -> None:
        """Each is a key, and its values or None."""
        naming = self._decoding.naming
        if not naming.is_plain_table(spec.name):
            raise Problem(_("These come from a table or a view of the site's own, and are changed there."))
        with self._database.connected(self._decoding.calendar.zone, writes=True) as connection:
            found = Discovery(connection, self._database, naming).find(spec.name, spec.fields, spec.fields)
            if found is None:
                raise Problem(
                    _(
                        "This account sees no table {name}. `salesdeck schema --apply` makes it.",
                        name=naming.table(spec.name),
                    )
                )
            table = found.writable
            try:
                for key, values in rows:
                    connection.execute(table.delete().filter_by(**found.spelled(key)))
                    if values is not None:
                        connection.execute(table.insert().values(found.spelled({**key, **values})))
                connection.commit()
            except DBAPIError as error:
                if is_not_granted(error):
                    raise Problem(
                        _(
                            "This account needs INSERT and DELETE on {name} to change it.",
                            name=naming.table(spec.name),
                        )
                    ) from None
                raise


def _key_of(occasion: Campaign | Event) -> dict[str, str]:
    clock = f"{occasion.at:%H:%M}" if isinstance(occasion, Event) else ""
    return {"name": occasion.name, "day": str(occasion.day), "clock": clock}
