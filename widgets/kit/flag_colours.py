"""A flag looks the same wherever it is shown."""

from themes.tokens import Theme
from widgets.content.table import Tone


def flag_colours(theme: Theme, tone: Tone) -> tuple[str, str]:
    """The text's colour and the background's."""
    return {
        "alarm": (theme.alarm, theme.alarm_tint),
        "warning": (theme.alarm, theme.panel),
        "notable": (theme.notable, theme.notable_tint),
        "calm": (theme.label, theme.page),
    }[tone]
