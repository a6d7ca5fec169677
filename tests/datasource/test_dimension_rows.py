from datetime import date

from datasource.decode.dimension_rows import DimensionRows, build_dimensions
from indicators.model.dimensions import Channel, Store, TargetKey
from indicators.model.period import FiscalCalendar
from tests.support.books import Books


def test_rows_that_differ_for_one_key_give_only_what_they_agree_on_and_are_counted():
    bath = {"id": "77", "name": "Bath", "region": "South", "city": "Bath", "kind": "mall", "size": "big"}
    tables = {
        "store": [bath, bath | {"id": 77, "name": "Old Bath", "region": "North", "size": "small"}, bath]
        + [{"id": "8", "region": "North"}] * 2,
        "channel": [{"id": "web", "name": "Web", "channel_group": each} for each in ("online", "offline")],
        "target": [
            {"period": f"2026-11-{day}", "amount": amount} for day, amount in ((10, 5), (11, 6), (11, 7))
        ],
    }
    decoding = Books().decoding
    found = build_dimensions(
        {name: DimensionRows(name, tuple(rows)) for name, rows in tables.items()}, decoding, FiscalCalendar()
    )
    assert found.stores == {
        "77": Store("77", "77", city="Bath", others={"kind": "mall"}),
        "8": Store("8", "8", "North"),
    }
    assert found.channels == {"web": Channel("web", "Web")}
    assert found.targets == {TargetKey(date(2026, 11, 10)): 50_000}
    assert all(decoding.rejects.tally(name).rejected for name in tables)
