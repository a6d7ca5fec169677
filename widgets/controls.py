"""What a window may ask of the application."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from indicators.contract import Link
from indicators.dimensions import Scope
from indicators.snapshot import Snapshot


@dataclass(frozen=True)
class Controls:
    snapshot: Callable[[], Snapshot]
    set_scope: Callable[[Scope], None]
    # None releases the pin. Returns the reason if it is refused.
    pin: Callable[[Link | None], str | None]
    # Marks figures that are not real, or not now.
    label: str = ""
    demo_actions: Mapping[str, Callable[[], None]] = field(default_factory=dict)
