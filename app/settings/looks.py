"""Turns settings into how screens look and how walls are laid out."""

from dataclasses import replace
from pathlib import Path

from app.settings.outlines import read_outlines
from app.settings.schema import Settings
from datasource.problem import Problem
from themes.appearance import Appearance
from themes.land import NO_LAND, WORLD, Land
from widgets.content.plan import WallPlan

_LARGEST_LOGO_BYTES = 5 << 20


def appearance_of(settings: Settings) -> Appearance:
    display, land = settings.display, WORLD if settings.map.land else NO_LAND
    return Appearance(
        **display.model_dump(exclude={"logo"}),
        logo=_logo(display.logo) if display.logo else None,
        land=Land(read_outlines(settings.map.geojson)) if settings.map.geojson else land,
    )


def plans_of(settings: Settings) -> tuple[WallPlan, ...]:
    plan = WallPlan(**settings.wall.model_dump(exclude={"screens"}))
    return tuple(replace(plan, monitor=each.monitor, pages=each.pages) for each in settings.wall.screens) or (
        plan,
    )


def _logo(path: Path) -> bytes:
    from PySide6.QtGui import QImageReader

    try:
        if path.stat().st_size > _LARGEST_LOGO_BYTES:
            raise Problem(f"The logo {path} is larger than the limit of {_LARGEST_LOGO_BYTES >> 20} MB.")
        data = path.read_bytes()
    except OSError as error:
        raise Problem(f"Cannot read the logo {path}: {error.strerror}.") from None
    reader = QImageReader(str(path))
    reader.setDecideFormatFromContent(True)
    if not reader.canRead():
        raise Problem(f"The logo {path} is not a PNG, JPEG or SVG picture.")
    return data
