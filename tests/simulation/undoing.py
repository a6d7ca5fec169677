"""Takes out each guard of past days in turn, and looks for a schedule that then fails."""

import argparse
import logging
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import islice
from math import inf
from pkgutil import resolve_name
from typing import NamedTuple
from unittest.mock import patch

from indicators.model.contract import RouteName
from indicators.snapshot.caveats import Kind
from tests.simulation import faults
from tests.simulation import past_faults as past
from tests.simulation.schedule import Schedule


class Undoing(NamedTuple):
    # By name, what to put in a function's place. Each is given that function first.
    patches: dict[str, Callable]
    # To save time, only schedules that deal one of these faults, and a visit that fits, are run.
    faults: tuple
    fits: Callable = lambda visit: True


def _nothing(_own, *_arguments):
    return None


def _without(routes, is_undone=lambda known: True):
    def choose(own, copies, known):
        others = [each for each in copies if each.route not in routes]
        return own(others if others and is_undone(known) else copies, known)

    return {"datasource.days.store.choose": choose}


def _first_reading(own, store, before, copy):
    is_read = before and copy.route is RouteName.STREAM and not before.book.is_remembered
    return before if is_read else own(store, before, copy)


def _on(page):
    return lambda visit: visit.page == page


def _is_period(visit):
    return visit.query.period != "day"


_LOSSES = (past.half_loaded_day, past.deleted_past_rows, past.rejected_past_rows)
_OF_PRODUCTS = (past.dead_products, past.lost_product_rows)
UNDOINGS = {
    "A period has the doubts of its days": Undoing(
        {
            "datasource.feed.board.with_doubts": lambda own, status, feed, book, view: own(
                status, feed, book, replace(view, earlier=())
            )
        },
        _LOSSES,
        _is_period,
    ),
    "A day comes from the route that holds it": Undoing(
        _without((RouteName.STREAM, RouteName.STANDBY)), (past.day_only_in_standby, past.day_only_in_stream)
    ),
    "A baseline has its doubts": Undoing(
        {"datasource.feed.board.with_baseline_doubts": lambda _own, status, *_: status}, _LOSSES
    ),
    "A brand filter is checked": Undoing(
        {"datasource.details.product_days.ProductDays.doubt": _nothing},
        _OF_PRODUCTS,
        lambda visit: visit.query.scope.products,
    ),
    "Products checks every day": Undoing(
        {"datasource.details.reading.Details.doubts": lambda own, *given: own(*given[:2], given[2][-1:])},
        _OF_PRODUCTS,
        _on("products"),
    ),
    "A store's brands say their age": Undoing(
        {"widgets.content.tables.one_store.is_marked": lambda *_: False}, _OF_PRODUCTS, _on("store")
    ),
    "Members says when its table stopped": Undoing(
        {"indicators.days.itemised.Itemised.stopped_at": _nothing}, (past.dead_members,), _on("members")
    ),
    "Each place's stock has its own age": Undoing(
        {
            "datasource.details.stock._StockReader._counts": lambda own, reader: dict.fromkeys(
                own(reader), max(own(reader).values())
            )
        },
        (past.old_stock_count,),
        _on("stock"),
    ),
    "A topic's past day follows later messages": Undoing(
        {"datasource.days.store.DayStore._following": _first_reading}, (past.late_message,)
    ),
    "No caveat hides another": Undoing(
        {"widgets.content.status_wording.StatusWording._phrases": lambda own, *given: islice(own(*given), 1)},
        (past.dead_channel,),
        _is_period,
    ),
    "A rewound day stays partial": Undoing(
        {
            "datasource.feed.board._as_cut": lambda own, status, view: own(
                replace(status, delays=()) if view.rewound_to else status, view
            )
        },
        (past.dead_channel,),
        lambda visit: visit.query.at,
    ),
    "An export gives the age of earlier days": Undoing(
        {"widgets.content.status_wording.StatusWording.history_age": lambda *_: ""}, (faults.database_down,)
    ),
    "Orders and members' sales are checked": Undoing(
        {f"indicators.{each}.count_doubts": lambda *_: [] for each in ("days.choice", "checks.day")},
        (past.wrong_orders, past.wrong_members),
    ),
    "Sales with no region are named": Undoing(
        {
            "indicators.snapshot.caveats._of_figures": lambda own, *given: [
                each for each in own(*given) if each.kind is not Kind.UNLISTED
            ]
        },
        (past.half_reloaded_stores,),
        lambda visit: visit.query.scope.region,
    ),
    "A missing day is a doubt": Undoing(
        {"datasource.feed.marking._is_missing": lambda *_: False}, (past.deleted_day,), _is_period
    ),
    "A late change is a doubt": Undoing(
        {"datasource.days.tables.read_late_changes": lambda *_: {}}, (past.unapplied_change,)
    ),
    "A late channel keeps a day provisional": Undoing(
        {
            "indicators.ledger.daybook.DayBook.through": lambda own, book, *given: (
                own(book, *given) if book.beats else book.read_at
            )
        },
        (past.web_a_day_late,),
    ),
    "Past days alone are not live": Undoing(
        {"indicators.model.business.Business.trading_seconds": lambda *_: -inf}, (past.only_backfilled,)
    ),
    "A pinned standby gives its own days": Undoing(
        _without((RouteName.STANDBY,), lambda known: known.is_standby_ordered), (past.pinned_standby,)
    ),
}


def _in_place_of(name, instead):
    own = resolve_name(name)
    return patch(name, lambda *arguments: instead(own, *arguments))


def failure_without(name, seed):
    with ExitStack() as patches:
        for each in UNDOINGS[name].patches.items():
            patches.enter_context(_in_place_of(*each))
        return Schedule(seed, has_past=True).run()


def search(name, most):
    """A failure counts only if the same schedule holds with the guard in place."""
    undoing = UNDOINGS[name]

    def fits(seed):
        schedule = Schedule(seed, has_past=True)
        return any(each.fault in undoing.faults for each in schedule.faults) and any(
            undoing.fits(visit) for visits in schedule.visits for visit in visits
        )

    for tries, seed in enumerate(islice(filter(fits, range(10_000)), most), 1):
        if (failure := failure_without(name, seed)) and not Schedule(seed, has_past=True).run():
            return f"{name}: found by seed {seed}, at try {tries}.\n    {failure.splitlines()[0][:200]}"
    return None


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation.undoing", description=__doc__)
    parser.add_argument("--most", type=int, default=40, help="schedules to try for each guard")
    parser.add_argument("words", nargs="?", default="", help="only guards with these in their name")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    names, found = [each for each in UNDOINGS if options.words in each], 0
    with ProcessPoolExecutor() as pool:
        for name, text in zip(names, pool.map(partial(search, most=options.most), names), strict=True):
            print(text or f"{name}: NOT FOUND.", flush=True)
            found += bool(text)
    print(f"{found} of {len(names)} were found.")
    return found < len(names)


if __name__ == "__main__":
    raise SystemExit(main())
