"""Whether this screen can report in, and whether there are connections enough for all and for `switch`."""

from collections.abc import Iterator

from app.doctor.findings import Finding
from datasource.clock import Clock
from datasource.connections.source import Source
from datasource.decode.rows import Decoding
from datasource.fleet.fleet import Fleet
from datasource.fleet.screens import OWN_SCREENS, find_screens
from datasource.sql.discovery import Discovery

# A board has one. While it starts or loads history it has two more, and after an outage all do at once.
_AT_MOST_EACH = 3
# For the pipeline, the standby job, alerts and support.
_RESERVE = 20


def check_budget(source: Source) -> Iterator[Finding]:
    if (database := source.switch_database) is None:
        return
    calendar = source.business.calendar
    screens = [
        each
        for each in Fleet(database, Decoding(calendar, Clock(), source.naming)).screens() or ()
        if not each.is_dark
    ]
    with database.connected(calendar.zone) as connection:
        can_report = find_screens(Discovery(connection, database, source.naming), OWN_SCREENS) is not None
        most = int(connection.exec_driver_sql("SELECT @@max_connections").scalar_one())
        used = int(connection.exec_driver_sql("SHOW GLOBAL STATUS LIKE 'Threads_connected'").one()[1])
    if not can_report:
        text = f"This account has no grant on {OWN_SCREENS}, so its boards are not in `salesdeck screens`."
        yield Finding("note", "database", "screens", text)
    needed = max(used - len(screens), _RESERVE) + _AT_MOST_EACH * len(screens)
    text = f"{used} of {most} connections are in use, and {len(screens)} screens report in."
    if needed > most or used + _RESERVE // 2 > most:
        least = max(needed, used + _RESERVE)
        advice = f"If all start at once, `switch` may not get in: set max_connections to {least} or more."
        yield Finding("FAIL", "database", "budget", f"{text} {advice}")
    else:
        yield Finding("ok", "database", "budget", text)
