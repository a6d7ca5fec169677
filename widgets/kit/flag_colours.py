"""A flag looks the same wherever it is shown."""

from typing import Literal

from indicators.anomalies.findings import Flag
from themes.tokens import Theme

Tone = Literal["alarm", "notable", "calm"]


def tone_of(flag: Flag, *, needs_call: bool) -> Tone:
    return "calm" if not needs_call else "notable" if flag.kind == "high" else "alarm"


def flag_colours(theme: Theme, tone: Tone) -> tuple[str, str]:
    """The text's colour and the background's."""
    return {
        "alarm": (theme.alarm, theme.alarm_tint),
        "notable": (theme.notable, theme.notable_tint),
        "calm": (theme.label, theme.page),
    }[tone]
