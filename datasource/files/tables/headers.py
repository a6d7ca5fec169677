"""Recognises a table's columns by their headers."""

from collections.abc import Collection, Mapping

from datasource.files.tables.options import Choice, Unclear
from datasource.files.tables.table import FileTable, plain_name
from datasource.problem import Problem
from indicators.language import _


class Vocabulary:
    """Each field's headers, split by commas.

    Those after a semicolon are used only if none before it is there.
    """

    def __init__(self, headers: Mapping[str, str]) -> None:
        self._tiers = {
            name: [set(map(plain_name, tier.split(","))) for tier in text.split(";")]
            for name, text in headers.items()
        }
        self._known = {header for tiers in self._tiers.values() for tier in tiers for header in tier}

    @property
    def fields(self) -> Collection[str]:
        return self._tiers.keys()

    def is_known(self, header: str) -> bool:
        return len(header) < 80 and plain_name(header) in self._known

    def given(self, table: FileTable, columns: Mapping[str, str]) -> dict[str, int]:
        places = {}
        for name, header in columns.items():
            if name not in self._tiers:
                raise Problem(
                    _(
                        "--map has no field {name!r}; the fields are {fields}.",
                        name=name,
                        fields=", ".join(self._tiers),
                    )
                )
            if header:
                places[name] = table.require(header)
        return places

    def candidates(self, table: FileTable, name: str, taken: Collection[int]) -> list[int]:
        plain = {
            place: plain_name(each) for place, each in enumerate(table.headers) if each and place not in taken
        }
        for tier in self._tiers[name]:
            if found := [place for place, header in plain.items() if header in tier]:
                for place in found:
                    table.find(table.headers[place])
                return found
        return []

    def recognise(self, table: FileTable, name: str, places: dict[str, int]) -> None:
        """Adds the field's column to `places`, if it has one."""
        found = self.candidates(table, name, places.values())
        if len(found) > 1:
            choices = [Choice(table.headers[each], columns={name: table.headers[each]}) for each in found]
            raise Unclear(
                _("{file} has more than one column that could be the {field}.", file=table.name, field=name),
                choices,
            )
        if found:
            places[name] = found[0]
