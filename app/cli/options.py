"""The options of commands that show figures. Each is declared once, in its group under --help."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import BadParameter, Option

from app.host.display import require_display
from app.runtime.window_options import WindowOptions
from indicators.model.dimensions import Scope, attribute_name
from indicators.model.query import Layout, Query

_view, _window, _look = (partial(Option, rich_help_panel=each) for each in ("View", "Window", "Look"))


MetricsPort = Annotated[
    int | None, Option(min=1, max=65_535, metavar="N", help="Serve Prometheus metrics on this port.")
]
Config = Annotated[
    Path | None,
    Option(
        metavar="FILE", help="The settings file. By default, salesdeck.toml in your configuration folder."
    ),
]


def _sane_day(day: datetime | None) -> datetime | None:
    if day and not 1900 <= day.year <= 2900:
        raise BadParameter("its year must be from 1900 to 2900.")
    return day


DAY: dict[str, Any] = {"formats": ["%Y-%m-%d"], "metavar": "YYYY-MM-DD", "callback": _sane_day}


def known_page(name: str | None) -> str | None:
    # The registry brings in most of the program, which --help and the operators' commands can do without.
    if name is None:
        return None
    from widgets.content.tables.registry import pages

    if name.lower() not in pages():
        raise BadParameter(f"{name!r} is not one of {', '.join(pages())}.")
    return name.lower()


@dataclass(frozen=True)
class ViewGroup:
    region: Annotated[str | None, _view(help="Show one region.")] = None
    channel: Annotated[str | None, _view(help="Show one channel, by its id.")] = None
    store: Annotated[list[str] | None, _view(metavar="ID", help="Show these stores.")] = None
    where: Annotated[
        list[str] | None,
        _view(
            metavar="ATTRIBUTE=VALUE",
            help="Filter by any attribute of stores, or by channel_group, brand, sku or hour.",
        ),
    ] = None
    beside: Annotated[
        str | None,
        _view(metavar="ATTRIBUTE=VALUE", help="Stand another region or store (id=…) beside it, in Trends."),
    ] = None
    day: Annotated[datetime | None, _view(**DAY, help="Show this day, not today or a file's last.")] = None
    period: Annotated[
        Literal["day", "week", "month", "quarter", "year"] | None,
        _view(help="Show that period, from its start through the day."),
    ] = None
    campaign: Annotated[bool, _view("--campaign", help="Show the campaign so far, not one day.")] = False
    first: Annotated[datetime | None, _view("--from", **DAY, help="The first day of a range.")] = None
    last: Annotated[
        datetime | None, _view("--to", **DAY, help="Its last day. By default, today or a file's last.")
    ] = None
    compare: Annotated[
        Literal[
            "yesterday",
            "last-week",
            "last-year",
            "last-year-dates",
            "last-year-weekdays",
            "previous",
            "target",
        ]
        | None,
        _view(
            metavar="BASELINE",
            help="yesterday, last-week, previous, target, or last-year, which may end in -dates or "
            "-weekdays. In a campaign, last-year is its paired days.",
        ),
    ] = None
    like_for_like: Annotated[
        bool, _view("--like-for-like", help="Count only the stores and days that can be compared.")
    ] = False
    constant_currency: Annotated[
        bool, _view("--constant-currency", help="Convert the baseline at this period's exchange rates.")
    ] = False
    local_currency: Annotated[
        bool, _view("--local-currency", help="Show stores that share a currency in that currency.")
    ] = False
    local_time: Annotated[
        bool, _view("--local-time", help="Count hours and weekdays on each store's clock.")
    ] = False
    measure: Annotated[
        list[str] | None,
        _view(
            metavar="NAME", help="Chart and rank this measure, such as units. Explore shows each one given."
        ),
    ] = None
    by: Annotated[
        list[str] | None,
        _view(metavar="DIMENSION", help="Explore's rows, outermost first, such as region, brand or week."),
    ] = None
    across: Annotated[str | None, _view(metavar="DIMENSION", help="Explore's columns.")] = None
    top: Annotated[
        int | None, _view(min=1, metavar="N", help="List this many rows in Explore, and then all others.")
    ] = None
    saved: Annotated[
        Path | None, _view("--view", metavar="FILE", help="Open a view that was saved from Explore.")
    ] = None
    at: Annotated[
        datetime | None,
        _view(formats=["%H:%M"], metavar="HH:MM", help="Use only what was paid before this time."),
    ] = None
    play: Annotated[
        float | None, _view(min=1, max=86_400, metavar="SPEED", help="Replay the day this many times faster.")
    ] = None

    @property
    def page(self) -> str | None:
        """The one that these options are for."""
        return (
            "explore" if any((self.by, self.across, self.top, self.saved, self.compare == "target")) else None
        )

    @property
    def query(self) -> Query:
        if self.saved is None:
            return self._query
        from datasource.local.view_file import read_view

        if replace(self, saved=None, day=None) != ViewGroup():
            raise BadParameter(
                "a saved view has its own period, filters and rows, so only --day can be added.",
                param_hint="--view",
            )
        query = read_view(self.saved)
        return replace(query, day=self.day.date()) if self.day else query

    @property
    def _query(self) -> Query:
        if sum(map(bool, (self.period, self.campaign, self.first))) > 1:
            raise BadParameter("choose one of --period, --campaign and --from.")
        if self.last and (self.day or not self.first):
            raise BadParameter("it ends the range that --from begins, in place of --day.", param_hint="--to")
        if self.first and (last := self.last or self.day) and self.first > last:
            raise BadParameter("it is after the range's last day.", param_hint="--from")
        words: list[Any] = (self.compare or "").replace("-", "_", 1).split("-")
        scope, day = self._scope, self.last or self.day
        beside = _attributes([self.beside], "--beside")[0] if self.beside else None
        return Query(
            scope,
            day.date() if day else None,
            "campaign" if self.campaign else "range" if self.first else self.period or "day",
            words[0] or None,
            self.measure[0] if self.measure else None,
            self.first.date() if self.first else None,
            self.at.time() if self.at else None,
            self.play or 0,
            beside and scope.elsewhere(*beside),
            self.like_for_like,
            layout=self._layout,
            year_by=words[1] if words[1:] else None,
            constant_currency=self.constant_currency,
            local_currency=self.local_currency,
            local_time=self.local_time,
        )

    @property
    def _layout(self) -> Layout:
        by, across = tuple(map(attribute_name, self.by or ())), self.across and attribute_name(self.across)
        try:
            return Layout(by, across or None, tuple(dict.fromkeys(self.measure or ())), self.top or 0)
        except ValueError as error:
            raise BadParameter(f"{error}.", param_hint="--by") from None

    @property
    def _scope(self) -> Scope:
        where = [*_attributes(self.where, "--where"), *(("id", each.strip()) for each in self.store or ())]
        hours = [value.removesuffix(":00") for name, value in where if name == "hour"]
        if len(hours) > 1 or not all(each.isdecimal() and int(each) < 24 for each in hours):
            raise BadParameter("hour takes one hour, from 0 to 23.", param_hint="--where")
        others = tuple(dict.fromkeys(each for each in where if each[0] != "hour"))
        return Scope(self.region, self.channel, others, int(hours[0]) if hours else None)


def _attributes(given: list[str] | None, option: str) -> list[tuple[str, str]]:
    found = [(attribute_name(name), value.strip()) for name, value in pairs(given, option, "ATTRIBUTE=VALUE")]
    if not all(name and value for name, value in found):
        raise BadParameter("it must look like ATTRIBUTE=VALUE.", param_hint=option)
    return found


@dataclass(frozen=True)
class LookGroup:
    theme: Annotated[
        Literal["dark", "light", "contrast"] | None, _look(help="By default a wall is dark and a desk light.")
    ] = None
    language: Annotated[Literal["en", "zh"] | None, _look(help="By default, the system's.")] = None
    visitor: Annotated[bool, _look("--visitor", help="Mask every amount.")] = False

    @property
    def chosen(self) -> dict[str, Any]:
        """Fields of `Appearance` that outrank the settings."""
        return {name: value for name, value in vars(self).items() if value}


@dataclass(frozen=True)
class WindowGroup:
    wall: Annotated[bool, _window("--wall", help="Full screen, in large type. Esc quits.")] = False
    page: Annotated[
        str | None, _window(callback=known_page, metavar="NAME", help="The page to open on, such as stores.")
    ] = None
    monitor: Annotated[
        str | None, _window(metavar="NAME", help="A monitor's name, or its number from the left.")
    ] = None
    size: Annotated[str | None, _window(metavar="WxH", help="The window's size in pixels.")] = None
    screenshot: Annotated[
        Path | None,
        _window(metavar="FILE.png", help="Save a picture once loaded, then exit. Needs no display."),
    ] = None

    def options(self, looks: LookGroup, page: str | None = None) -> WindowOptions:
        """It refuses if there is no display to open on."""
        size = None if self.size is None else _parse_size(self.size)
        require_display(is_screenshot=self.screenshot is not None)
        return WindowOptions(self.wall, size, self.screenshot, self.page or page, self.monitor, looks.chosen)


def _parse_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{3,5})[x×X](\d{3,5})", text)
    sides = sorted(map(int, found.groups())) if found else [0, 0]
    if not found or sides[0] < 540 or not 960 <= sides[1] <= 16_384:
        raise BadParameter(
            "it must look like 1920x1080, from 960x540 or 540x960 to 16384 a side.", param_hint="--size"
        )
    return int(found[1]), int(found[2])


def pairs(given: list[str] | None, option: str, form: str) -> tuple[tuple[str, str], ...]:
    if any("=" not in each for each in given or ()):
        raise BadParameter(f"it must look like {form}.", param_hint=option)
    return tuple((name.strip(), value) for name, _, value in (each.partition("=") for each in given or ()))
