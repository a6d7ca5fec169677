"""Command-line options that several commands share."""

import re
from dataclasses import fields
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import BadParameter, Option

from datasource.files.tables.options import FileOptions
from indicators.model.dimensions import Scope
from indicators.model.focus import Focus

_VIEW, _WINDOW, _LOOK, _FILES = "View", "Window", "Look", "Order files"


class PageName(StrEnum):
    OVERVIEW = "overview"
    PACE = "pace"
    STORES = "stores"
    REGIONS = "regions"
    PRODUCTS = "products"
    STOCK = "stock"
    MEMBERS = "members"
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
Page = Annotated[
    PageName | None, Option(case_sensitive=False, help="The page to open on.", rich_help_panel=_WINDOW)
]
Monitor = Annotated[
    str | None,
    Option(metavar="NAME", help="A monitor's name, or its number from the left.", rich_help_panel=_WINDOW),
]
Theme = Annotated[
    Literal["dark", "light", "contrast"] | None,
    Option(help="By default a wall is dark and a desk light.", rich_help_panel=_LOOK),
]
Language = Annotated[
    Literal["en", "zh"] | None, Option(help="By default, the system's.", rich_help_panel=_LOOK)
]
Visitor = Annotated[bool, Option("--visitor", help="Mask every amount.", rich_help_panel=_LOOK)]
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
            "Name the column of a field such as time, store, order or amount. "
            "FIELD= alone says that there is none."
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
Sheet = Annotated[
    str | None, Option(metavar="NAME", help="The workbook's sheet, or * for all.", rich_help_panel=_FILES)
]
AmountIs = Annotated[
    Literal["line", "order"] | None,
    Option(help="Whether an amount is its line's, or its order's total repeated.", rich_help_panel=_FILES),
]
Overlap = Annotated[
    Literal["once", "twice"] | None,
    Option(help="How to count rows that are in two files.", rich_help_panel=_FILES),
]
LeadingZeros = Annotated[
    Literal["keep", "ignore"] | None, Option(help="Whether stores 007 and 7 differ.", rich_help_panel=_FILES)
]
RefundRows = Annotated[
    Literal["returned", "undone", "kept"] | None,
    Option(help="What a positive row that is marked as a refund is.", rich_help_panel=_FILES),
]
Blanks = Annotated[
    Literal["repeat", "keep"] | None,
    Option(help="Whether a blank store, time or order is the one above it.", rich_help_panel=_FILES),
]
Only = Annotated[
    list[str] | None,
    Option(metavar="COLUMN=VALUE", help="Count only the rows with these values.", rich_help_panel=_FILES),
]
Skip = Annotated[
    list[str] | None,
    Option(metavar="COLUMN=VALUE", help="Leave out the rows with this value.", rich_help_panel=_FILES),
]
Refund = Annotated[
    list[str] | None,
    Option(metavar="COLUMN=VALUE", help="Rows with this value are money returned.", rich_help_panel=_FILES),
]
TimeZone = Annotated[
    str | None,
    Option(
        metavar="ZONE", help="The business's zone, for times that have an offset.", rich_help_panel=_FILES
    ),
]
Stores = Annotated[
    Path | None,
    Option(metavar="FILE", help="A list of stores, with names and regions.", rich_help_panel=_FILES),
]
Products = Annotated[
    Path | None,
    Option(metavar="FILE", help="A list of products, with brands and categories.", rich_help_panel=_FILES),
]
Targets = Annotated[Path | None, Option(metavar="FILE", help="A list of targets.", rich_help_panel=_FILES)]
Currency = Annotated[
    str | None, Option(metavar="CODE", help="The files' currency, such as GBP.", rich_help_panel=_FILES)
]


def parse_size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{3,5})[x×X](\d{3,5})", text)
    sides = sorted(map(int, found.groups())) if found else [0, 0]
    if not found or sides[0] < 540 or not 960 <= sides[1] <= 16_384:
        raise BadParameter(
            "it must look like 1920x1080, from 960x540 or 540x960 to 16384 a side.", param_hint="--size"
        )
    return int(found[1]), int(found[2])


def focus_of(given: dict[str, Any]) -> Focus:
    day, compare = given["day"], given["compare"]
    scope = Scope(given["region"], given["channel"])
    return Focus(
        scope, day and day.date(), given.get("campaign", False), compare and compare.replace("-", "_")
    )


def looks_of(given: dict[str, Any]) -> dict[str, Any]:
    return {name: given[name] for name in ("theme", "language", "visitor") if given[name]}


def file_options(given: dict[str, Any]) -> FileOptions:
    named = {each.name: given[each.name] for each in fields(FileOptions)}
    named |= {name: _pairs(given[name], f"--{name}", "COLUMN=VALUE") for name in ("only", "skip", "refund")}
    named["columns"] = {
        field.lower(): column for field, column in _pairs(given["columns"], "--map", "FIELD=COLUMN")
    }
    return FileOptions(**named)


def _pairs(given: list[str] | None, option: str, form: str) -> tuple[tuple[str, str], ...]:
    if any("=" not in each for each in given or ()):
        raise BadParameter(f"it must look like {form}.", param_hint=option)
    return tuple((name.strip(), value) for name, _, value in (each.partition("=") for each in given or ()))
