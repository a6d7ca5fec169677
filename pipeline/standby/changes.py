"""Which slices of an order system need scanning again."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from pipeline.scan import Scan

# How late a transaction may commit and still be seen at once. Reconciliation finds any later.
_OVERLAP = timedelta(seconds=15)
# With no `updated_at`, lines are looked for this far back: beyond a marketplace's usual delay.
_LOOK_BACK = timedelta(minutes=15)


class Changes:
    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._floor: datetime | None = None
        self._seen: dict[datetime, tuple[Any, ...]] = {}

    def begin(self, now: datetime) -> None:
        """Call it before the full pass, so that nothing written during that is missed."""
        with self._scan.engine.connect() as connection:
            line = self._scan.lines(connection).c
            newest: datetime | None = now
            if "updated_at" in line:
                # Bounded, since over a UNION the server would read every line there is.
                newest = connection.scalar(
                    sa.select(sa.func.max(line.updated_at)).where(line.updated_at >= now - timedelta(days=1))
                )
        self._floor = min(newest or now - timedelta(days=1), now) - _OVERLAP

    def since_last_time(self, now: datetime) -> set[datetime]:
        assert self._floor is not None
        with self._scan.engine.connect() as connection:
            line = self._scan.lines(connection).c
            if "updated_at" not in line:
                first, self._floor = self._floor - _LOOK_BACK, now
                return {
                    self._slice_of(first + timedelta(minutes=each))
                    for each in range((now - first) // timedelta(minutes=1) + 2)
                }
            parts = [sa.extract(part, line.paid_at) for part in ("year", "month", "day", "hour", "minute")]
            query = sa.select(sa.func.max(line.updated_at), sa.func.count(), sa.func.sum(line.amount), *parts)
            rows: Sequence[Any] = connection.execute(
                query.where(line.updated_at >= self._floor, line.paid_at.is_not(None)).group_by(*parts)
            ).all()
        seen = {datetime(*map(int, row[3:])): tuple(row[:3]) for row in rows}  # type: ignore[arg-type]
        # On a quiet night the same few lines stay inside the overlap, and need no second scan.
        changed = {self._slice_of(minute) for minute, sums in seen.items() if self._seen.get(minute) != sums}
        self._seen = seen
        if rows:
            self._floor = min(max(row[0] for row in rows), now) - _OVERLAP
        return changed

    def _slice_of(self, moment: datetime) -> datetime:
        hour, length = moment.replace(minute=0, second=0, microsecond=0), self._scan.system.slice_length
        return hour + (moment - hour) // length * length
