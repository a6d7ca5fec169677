"""A flag looks the same wherever it is shown."""

from indicators.anomalies import FlagKind
from themes.tokens import Theme


def flag_colours(theme: Theme, kind: FlagKind) -> tuple[str, str]:
    """The text's colour and the background's."""
    return (theme.notable, theme.notable_tint) if kind == "high" else (theme.alarm, theme.alarm_tint)
