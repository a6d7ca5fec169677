"""Colours named by role, and type sizes in pixels of a 1080p wall."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from typing import Literal

from themes.colours import mix

ThemeName = Literal["dark", "light", "contrast"]


class Size(IntEnum):
    # The smallest text that reads from 3 m on a 65-inch screen.
    BODY = 26
    TITLE = 28
    STRONG = 32
    HEADING = 38
    FIGURE = 46
    HEADLINE = 156


@dataclass(frozen=True)
class Theme:
    page: str
    panel: str
    rule: str
    track: str
    figure: str
    label: str
    accent: str
    accent_soft: str
    accent_tint: str
    band: str
    baseline: str
    rise: str
    fall: str
    # Where red means up.
    red_rise: str
    healthy: str
    healthy_tint: str
    alarm: str
    alarm_tint: str
    caution: str
    caution_tint: str
    notable: str
    notable_tint: str
    banner: str
    on_banner: str
    faded_figure: str
    faded_accent: str
    faded_soft: str
    # The Showpiece's light, and its brightest part.
    glow: str
    glow_tip: str

    @property
    def series(self) -> tuple[str, ...]:
        """For lines that stand for different things."""
        return self.accent, self.caution, self.notable, self.healthy, self.alarm, self.label

    @property
    def lesser_figure(self) -> str:
        """It is never brighter than the figures that it stands beside, even once they have faded."""
        return self.figure if self.figure == self.faded_figure else self.label

    def dimmed(self, brightness: float) -> "Theme":
        return _dimmed(self, brightness)

    def of_change(self, text: str) -> str:
        return self.rise if "▲" in text else self.fall if "▼" in text else self.lesser_figure

    def faded(self) -> "Theme":
        """For stale figures. They lose brightness as well as colour, so it shows in greyscale too."""
        grey = self.faded_figure
        return replace(
            self,
            figure=grey,
            glow=grey,
            glow_tip=grey,
            rise=grey,
            fall=grey,
            alarm=grey,
            notable=grey,
            accent=self.faded_accent,
            accent_soft=self.faded_soft,
            band=self.track,
            accent_tint=self.page,
            healthy=grey,
            healthy_tint=self.panel,
            alarm_tint=self.page,
            caution_tint=self.page,
            notable_tint=self.page,
        )


@lru_cache(16)
def _dimmed(theme: Theme, brightness: float) -> Theme:
    return Theme(**{name: mix("#000000", colour, brightness) for name, colour in vars(theme).items()})


DARK = Theme(
    page="#0a0f1a",
    panel="#131b2b",
    rule="#222d44",
    track="#26334d",
    figure="#f2f5fb",
    label="#a0aec6",
    accent="#58b4ec",
    accent_soft="#33749f",
    accent_tint="#1a3149",
    band="#27496b",
    baseline="#c9d3e4",
    rise="#45d6a0",
    fall="#f0a3c0",
    red_rise="#ff6b8b",
    healthy="#45d6a0",
    healthy_tint="#0f3229",
    alarm="#ff8563",
    alarm_tint="#331c1f",
    caution="#f5bb36",
    caution_tint="#2e2716",
    notable="#b7a5ff",
    notable_tint="#231f45",
    banner="#f5bb36",
    on_banner="#17130a",
    faded_figure="#7c89a1",
    faded_accent="#5f6e8a",
    faded_soft="#414e69",
    glow="#ffcf70",
    glow_tip="#fffaf0",
)

LIGHT = Theme(
    page="#f1f3f7",
    panel="#ffffff",
    rule="#e4e8ef",
    track="#e1e6ee",
    figure="#131a2a",
    label="#55627a",
    accent="#0a69a8",
    accent_soft="#4f9bcd",
    accent_tint="#e2eff9",
    band="#cbe1f2",
    baseline="#2b3548",
    rise="#08794f",
    fall="#9c2f6b",
    red_rise="#c8104b",
    healthy="#08794f",
    healthy_tint="#e6f6ee",
    alarm="#b23311",
    alarm_tint="#fdece5",
    caution="#865600",
    caution_tint="#fdf3d9",
    notable="#5b3fc4",
    notable_tint="#efebfd",
    banner="#f5bb36",
    on_banner="#17130a",
    faded_figure="#646f84",
    faded_accent="#8792a6",
    faded_soft="#b4bcca",
    glow="#0a5a94",
    glow_tip="#131a2a",
)

CONTRAST = Theme(
    page="#262626",
    panel="#000000",
    rule="#5c5c5c",
    track="#4a4a4a",
    figure="#ffffff",
    label="#e6e6e6",
    accent="#5ce1ff",
    accent_soft="#2b93ab",
    accent_tint="#06303a",
    band="#14505e",
    baseline="#ffffff",
    rise="#5dff9f",
    fall="#ffc6e0",
    red_rise="#ff8fae",
    healthy="#5dff9f",
    healthy_tint="#00331a",
    alarm="#ffb199",
    alarm_tint="#4a1100",
    caution="#ffe14d",
    caution_tint="#3a3000",
    notable="#dccfff",
    notable_tint="#2a1a66",
    banner="#ffe14d",
    on_banner="#000000",
    faded_figure="#969696",
    faded_accent="#787878",
    faded_soft="#5c5c5c",
    glow="#ffffff",
    glow_tip="#ffffff",
)

THEMES: dict[ThemeName, Theme] = {"dark": DARK, "light": LIGHT, "contrast": CONTRAST}
