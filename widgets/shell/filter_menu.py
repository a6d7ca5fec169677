"""The menu that narrows every page, keeps a filter by name, and stands another place beside it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from indicators.language import _
from indicators.model.dimensions import CHANNEL_ATTRIBUTES, Group, Scope
from indicators.model.query import Query
from widgets.content.wording import Wording, group_name, level_words
from widgets.kit.controls import DeskControls
from widgets.kit.forms import ask_for_name
from widgets.kit.live_menu import Entry, Submenu
from widgets.kit.page import Host

# An attribute with more values than this is no menu.
_MOST_VALUES, _MOST_STORES = 400, 40


class FilterMenu:
    def __init__(self, parent: QWidget, host: Host) -> None:
        self._parent, self._host = parent, host

    def entries(self) -> Iterable[Entry]:
        snapshot, desk = self._host.latest(), self._host.controls.desk
        query, figures, is_filtered = snapshot.query, snapshot.figures, snapshot.scope != Scope()
        for each in self._attributes():
            yield Submenu(level_words(each).singular, partial(self.places, each))
        if query.scope.has_channels or (figures and len(figures.channel_choices) > 1):
            yield Submenu(_("Channel"), self.channels)
        yield None
        if watched := snapshot.desk.watched:
            yield self._host.choice(
                _("My watch list"), replace(query, scope=Scope()).narrowed("id", *sorted(watched))
            )
        for name, scope in sorted(snapshot.desk.saved.items()):
            yield self._host.choice(name, replace(query, scope=scope))
        saved = next((name for name, scope in snapshot.desk.saved.items() if scope == query.scope), None)
        if desk and is_filtered and not self._host.is_wall:
            yield (
                (_("Forget “{name}”", name=saved), None, partial(desk.keep_filter, saved, None))
                if saved
                else (_("Save this filter…"), None, partial(self._save, desk, query.scope))
            )
        yield None
        if query.scope.wanted:
            yield Submenu(_("Side by side with"), self._others)
        yield self._host.choice(_("No filter"), replace(query, scope=Scope(), beside=None))

    def places(self, attribute: str) -> Iterable[Entry]:
        """A level of the hierarchy takes one value. Any other attribute takes as many as are ticked."""
        snapshot = self._host.latest()
        query, chosen, levels = (
            snapshot.query,
            snapshot.scope.filters.get(attribute, []),
            snapshot.business.hierarchy,
        )
        for lower in (*levels[levels.index(attribute) + 1 :], "id") if attribute in levels else ():
            query = query.narrowed(lower)
        yield (
            _("All regions") if attribute == "region" else _("All"),
            not chosen,
            partial(self._host.go, query.narrowed(attribute)),
        )
        for value in self._values(attribute, query.narrowed(attribute).scope):
            values = [value] if attribute in (*levels, "id") else sorted({value} ^ set(chosen))
            name = Wording(snapshot).value_name(attribute, value) if attribute == "id" else value
            yield name, value in chosen, partial(self._host.go, query.narrowed(attribute, *values))

    def channels(self) -> Iterable[Entry]:
        snapshot = self._host.latest()
        query, choices = snapshot.query, snapshot.figures.channel_choices if snapshot.figures else ()
        for each in CHANNEL_ATTRIBUTES:
            query = query.narrowed(each)
        yield self._host.choice(_("All channels"), query)
        groups = [each for each in Group if any(own.group is each for own in choices)]
        for group in groups if len(groups) > 1 else ():
            yield self._host.choice(group_name(group), query.narrowed("channel_group", group.value))
        for channel in sorted(choices, key=lambda each: each.name):
            yield self._host.choice(channel.name, query.narrowed("channel", channel.id))

    def _attributes(self) -> list[str]:
        snapshot = self._host.latest()
        if not (snapshot.figures and snapshot.figures.has_stores):
            return []
        dimensions = snapshot.figures.roster.dimensions
        names = dict.fromkeys([*snapshot.business.hierarchy, *dimensions.groupings(())])
        found = [each for each in names if 0 < len(dimensions.attributes.get(each, ())) <= _MOST_VALUES]
        stores = self._values("id", snapshot.query.narrowed("id").scope)
        return found + ["id"] * (1 < len(stores) <= _MOST_VALUES)

    def _values(self, attribute: str, scope: Scope) -> list[str]:
        figures = self._host.latest().figures
        stores = figures.roster.stores if figures and figures.has_stores else ()
        if attribute == "id":
            return [each.id for each in sorted(filter(scope.covers, stores), key=lambda each: each.name)]
        return sorted(set(filter(None, (each.attribute(attribute) for each in stores if scope.covers(each)))))

    def _others(self) -> Iterable[Entry]:
        """Those of the same kind. For a store, the watched ones and then its neighbours."""
        snapshot = self._host.latest()
        query, wording, scope = snapshot.query, Wording(snapshot), snapshot.scope
        attribute = next(each for each in reversed(wording.filter_words(scope)) if each in scope.wanted)
        values = self._values(attribute, Scope())[:_MOST_VALUES]
        if scope.store and snapshot.figures:
            attribute, own = "id", snapshot.figures.roster.dimensions.store(scope.store)
            near = sorted(
                snapshot.figures.roster.stores,
                key=lambda each: (
                    each.id not in snapshot.desk.watched,
                    each.city != own.city,
                    each.region != own.region,
                    each.name,
                ),
            )
            values = [each.id for each in near[:_MOST_STORES]]
        yield self._host.choice(_("None"), replace(query, beside=None))
        for value in (each for each in values if each not in scope.wanted[attribute]):
            other = replace(query, beside=scope.elsewhere(attribute, value))
            yield wording.value_name(attribute, value), other == query, partial(self._compare, other)

    def _compare(self, query: Query) -> None:
        self._host.go(query)
        self._host.open_page("store" if query.scope.store else "trends")

    def _save(self, desk: DeskControls, scope: Scope) -> None:
        ask_for_name(
            self._parent, _("Save this filter"), lambda name: desk.keep_filter(name, scope), _("My stores")
        )
