"""One day of an order file, scanned into embedded result tables: whole, up to a time, or replayed."""

from datetime import date, datetime, time, timedelta
from pathlib import Path

import pandas as pd

from datasource.problem import Problem
from indicators.business import Business
from indicators.calendar import ONE_HOUR, SLOTS
from indicators.daybook import Beat
from pipeline.files.embedding import business_days, embed


class Recording:
    def __init__(self, lines: pd.DataFrame, folder: Path, business: Business, day: date | None) -> None:
        """It begins with the day's history scanned, and nothing of the day itself."""
        self._calendar = calendar = business.calendar
        days = business_days(lines, calendar)
        first, last = days.min().date(), days.max().date()
        self.day: date = day or last
        is_that_day = days == pd.Timestamp(self.day)
        if not is_that_day.any():
            raise Problem(f"There are no paid orders on {self.day}; the orders run from {first} to {last}.")
        self.known_through, self.end = calendar.slot_start(self.day, 0), calendar.slot_start(self.day, SLOTS)
        self.first_sale: datetime = lines["paid_at"][is_that_day].min().to_pydatetime()
        is_history = days.isin([pd.Timestamp(each) for each in business.history_for(self.day)])
        self._channels: list[str] = list(lines["channel"][is_that_day | is_history].unique())
        self._embedded = embed(lines[is_that_day | is_history], folder, business)
        self._embedded.scan(
            each.to_pydatetime() for each in lines["paid_at"][is_history].dt.floor("h").unique()
        )

    def moment(self, clock: time) -> datetime:
        """When a clock read this during the business day."""
        moment = datetime.combine(self.day, clock)
        return moment + timedelta(days=moment < self._calendar.slot_start(self.day, 0))

    def advance(self, until: datetime) -> None:
        """Bring in the lines paid before `until`."""
        until, hour = (
            min(until, self.end).replace(microsecond=0),
            self.known_through.replace(minute=0, second=0),
        )
        self._embedded.scan(
            (hour + number * ONE_HOUR for number in range(-((hour - until) // ONE_HOUR))), until
        )
        self.known_through, instant = until, self._calendar.instant(until)
        self._embedded.beat({channel: Beat(instant, instant) for channel in self._channels})

    def close(self) -> None:
        self._embedded.close()
