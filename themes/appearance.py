"""How a screen should look, as settings and options chose it."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

from themes import locales
from themes.colours import legible, mix
from themes.land import WORLD, Land
from themes.tokens import THEMES, Theme, ThemeName

_TEXT_CONTRAST, _GRAPHIC_CONTRAST = 4.6, 3.05


@dataclass(frozen=True)
class Appearance:
    """What is None follows the system, the locale, or whether the screen is a wall."""

    theme: ThemeName | None = None
    brand_colour: str | None = None
    logo: bytes | None = field(default=None, repr=False)
    language: str | None = None
    locale: str | None = None
    rise_colour: Literal["green", "red"] | None = None
    motion: bool = True
    visitor: bool = False
    land: Land = field(default=WORLD, repr=False)

    def activate(self) -> None:
        locales.activate(self.language, self.locale)

    def tokens(self, *, is_wall: bool) -> Theme:
        rises_red = self.rise_colour == "red" if self.rise_colour else locales.rises_are_red()
        return _tokens(self.theme or ("dark" if is_wall else "light"), self.brand_colour, rises_red)


@lru_cache(16)
def _tokens(name: ThemeName, brand: str | None, rises_red: bool) -> Theme:
    theme = THEMES[name]
    if rises_red:
        # Red cannot also mean trouble, which is then amber.
        theme = replace(
            theme, rise=theme.red_rise, fall=theme.rise, alarm=theme.caution, alarm_tint=theme.caution_tint
        )
    # High contrast is for those who need it, so it takes no brand colour.
    if brand is None or name == "contrast":
        return theme
    tint = mix(theme.panel, brand, 0.1)
    accent = legible(
        legible(brand, tint, theme.figure, _TEXT_CONTRAST), theme.panel, theme.figure, _TEXT_CONTRAST
    )
    soft = legible(mix(theme.panel, accent, 0.4), theme.panel, accent, _GRAPHIC_CONTRAST)
    return replace(
        theme, accent=accent, accent_soft=soft, accent_tint=tint, band=mix(theme.panel, accent, 0.25)
    )
