"""Command-line options that several commands share."""

import re
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from indicators.dimensions import Scope
from indicators.focus import Focus
from pipeline.files.options import FileOptions

_VIEW, _WINDOW, _FILES = "View", "Window", "Order files"


class PageName(StrEnum):
    OVERVIEW = "overview"
    PACE = "pace"
    STORES = "stores"
    REGIONS = "regions"
    SOURCES = "sources"


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"
    XLSX = "xlsx"
    PNG = "png"
    PDF = "pdf"


class BaselineName(StrEnum):
    YESTERDAY = "yesterday"
    LAST_WEEK = "last-week"
    LAST_YEAR = "last-year"


class DateOrderName(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


class DecimalMark(StrEnum):
    POINT = "."
    COMMA = ","


Config = Annotated[
    Path | None,
    Option(
        metavar="FILE", help="The settings file. By default, salesdeck.toml in your configuration folder."
    ),
]
Region = Annotated[str | None, Option(help="Show one region.", rich_help_panel=_VIEW)]
Channel = Annotated[str | None, Option(help="Show one channel, by its id.", rich_help_panel=_VIEW)]
Day = Annotated[
    datetime | None,
    Option(
        formats=["%Y-%m-%d"],
        metavar="YYYY-MM-DD",
        help="Show this day, not today or a file's last.",
        rich_help_panel=_VIEW,
    ),
]
WholeCampaign = Annotated[
    bool, Option("--campaign", help="Show the campaign so far, not one day.", rich_help_panel=_VIEW)
]
Compare = Annotated[
    BaselineName | None,
    Option(
        help="The day to compare with. In a campaign, last-year is its paired day.", rich_help_panel=_VIEW
    ),
]

Wall = Annotated[
    bool, Option("--wall", help="Full screen, in large type. Esc quits.", rich_help_panel=_WINDOW)
]
Page = Annotated[PageName, Option(case_sensitive=False, help="The page to open on.", rich_help_panel=_WINDOW)]
Size = Annotated[
    str | None, Option(metavar="WxH", help="The window's size in pixels.", rich_help_panel=_WINDOW)
]
Screenshot = Annotated[
    Path | None,
    Option(
        metavar="FILE.png",
        help="Save a picture once loaded, then exit. Needs no display.",
        rich_help_panel=_WINDOW,
    ),
]

Map = Annotated[
    list[str] | None,
    Option(
        "--map",
        metavar="FIELD=COLUMN",
        help=(
            "Name the column of time, date, store, region, channel, order, amount, quantity, "
            "price, refund or member."
        ),
        rich_help_panel=_FILES,
    ),
]
At = Annotated[
    datetime | None,
    Option(
        formats=["%H:%M"],
        metavar="HH:MM",
        help="Use only what was paid before this time.",
        rich_help_panel=_FILES,
    ),
]
MemberValue = Annotated[
    str | None, Option(help="The value in the member column that means a member.", rich_help_panel=_FILES)
]
Encoding = Annotated[
    str | None, Option(help="The files' encoding, if it is not recognised.", rich_help_panel=_FILES)
]
DateOrder = Annotated[
    DateOrderName | None,
    Option(help="Day first or month first, if the dates do not show it.", rich_help_panel=_FILES),
]
Decimal = Annotated[
    DecimalMark | None,
    Option(help="The decimal mark, if the numbers do not show it.", rich_help_panel=_FILES),
]
Currency = Annotated[
    str | None, Option(metavar="CODE", help="The files' currency, such as GBP.", rich_help_panel=_FILES)
]


def parse_size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{3,5})[x×X](\d{3,5})", text)
    if not found or not (960 <= int(found[1]) <= 16_384 and 540 <= int(found[2]) <= 16_384):
        raise BadParameter("it must look like 1920x1080, from 960x540 to 16384x16384.", param_hint="--size")
    return int(found[1]), int(found[2])


def focus_of(
    region: str | None, channel: str | None, day: datetime | None, campaign: bool | None, compare: str | None
) -> Focus:
    baseline: Any = compare.replace("-", "_") if compare else None
    return Focus(Scope(region, channel), day.date() if day else None, bool(campaign), baseline)


def file_options(given: dict[str, Any]) -> FileOptions:
    columns = _parse_map(given["columns"])
    return FileOptions(
        columns, given["member_value"], given["encoding"], given["date_order"], given["decimal"]
    )


def _parse_map(pairs: list[str] | None) -> dict[str, str]:
    if any("=" not in pair for pair in pairs or ()):
        raise BadParameter("it must look like FIELD=COLUMN.", param_hint="--map")
    return {
        field.strip().lower(): column for field, _, column in (pair.partition("=") for pair in pairs or ())
    }
