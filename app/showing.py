"""What a window or a report is run on, whichever command made it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from datasource.board import Board
from indicators.snapshot import Snapshot


@dataclass(frozen=True)
class Showing:
    board: Board
    # Marks figures that are not real, or not now.
    label: str = ""
    demo_actions: Mapping[str, Callable[[], None]] = field(default_factory=dict)
    has_sources: bool = True
    restate: Callable[[Snapshot], Snapshot] = lambda snapshot: snapshot

    def snapshot(self) -> Snapshot:
        return self.restate(self.board.snapshot())
