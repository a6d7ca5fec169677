from collections import Counter
from datetime import date

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from datasource.clock import ScriptedClock
from datasource.decode.rows import Decoding
from datasource.details.held import HeldDetails
from datasource.details.products import read_products
from datasource.details.tables import Question
from indicators.details.stock import Place, Position
from indicators.details.transfers import suggest_transfers
from indicators.model.business import Business
from indicators.model.dimensions import Dimensions, Store
from tests.support.books import details_ask

UNIT, DAY = 10_000, date(2026, 3, 14)
PLACES = [Place(str(each), "", "store", "EW"[each % 2]) for each in range(6)]
POSITIONS = st.dictionaries(
    st.tuples(st.sampled_from("abc"), st.sampled_from(PLACES)),
    st.tuples(st.integers(-5 * UNIT, 90 * UNIT), st.integers(0, 60 * UNIT), st.integers(1, 500)),
    min_size=4,
)


@settings(max_examples=200)
@given(POSITIONS)
def test_transfers_conserve_stock_leave_no_donor_short_and_miss_no_chance(held):
    transfers = suggest_transfers(
        Position(sku, place, on_hand, 1, need, 0, price)
        for (sku, place), (on_hand, need, price) in held.items()
    )
    after = Counter({key: on_hand for key, (on_hand, _need, _price) in held.items()})
    for each in transfers:
        assert each.units > 0
        assert each.units % UNIT == 0
        assert each.saved == each.units // UNIT * held[each.sku, each.receiver][2]
        after[each.sku, each.donor] -= each.units
        after[each.sku, each.receiver] += each.units
    assert after.keys() == held.keys()
    assert all(after[each.sku, each.donor] >= held[each.sku, each.donor][1] for each in transfers)
    assert all(after[each.sku, each.receiver] <= held[each.sku, each.receiver][1] for each in transfers)
    assert [each.saved for each in transfers] == sorted((each.saved for each in transfers), reverse=True)
    for sku in "abc":
        own = {key: values for key, values in held.items() if key[0] == sku}
        assert sum(after[key] for key in own) == sum(on_hand for on_hand, *_ in own.values())
        spare = [after[key] + max(-on_hand, 0) - need for key, (on_hand, need, _price) in own.items()]
        assert not (spare and max(spare) >= UNIT and min(spare) <= -UNIT)


GROUPS = st.sampled_from([None, "x", "y", "z"])
DIMENSIONS = st.tuples(
    st.dictionaries(st.sampled_from("abcde"), st.tuples(GROUPS, GROUPS)),
    st.dictionaries(st.sampled_from("STU"), GROUPS),
)


@settings(max_examples=25)
@given(
    st.dictionaries(
        st.tuples(st.sampled_from("abcde"), st.sampled_from("STU")),
        st.tuples(st.integers(0, 10**9), st.integers(0, 10**8)),
        min_size=3,
    ),
    st.lists(DIMENSIONS, min_size=2, max_size=2),
)
def test_changing_a_dimension_regroups_history_with_totals_unchanged(facts, versions):
    business, columns = Business(), ("sku", "store_id", "sales", "refunds")
    rows = [
        {"day": DAY, "channel": "c"} | dict(zip(columns, key + sums, strict=True))
        for key, sums in facts.items()
    ]
    for products, regions in versions:
        stores = Dimensions({each: Store(each, each, region) for each, region in regions.items()})
        listed = pa.Table.from_pylist(
            [
                {"sku": sku, "brand": brand, "category": category}
                for sku, (brand, category) in products.items()
            ],
            pa.schema(dict.fromkeys(("sku", "brand", "category"), pa.string())),
        )
        question = Question(
            details_ask(DAY, DAY, stores),
            business,
            Decoding(business.calendar, ScriptedClock(lambda: 0)),
        )
        held = {"sku_day": [pa.Table.from_pylist(rows)], "product": [listed]}
        *_, got = read_products(HeldDetails(question, "", held, 0))
        brands, categories, markets = Counter(), Counter(), Counter()
        for (sku, store), (sales, refunds) in facts.items():
            brand, category = products.get(sku, (None, None))
            brands[brand] += sales - refunds
            categories[category] += sales - refunds
            if regions.get(store):
                markets[regions[store], brand] += sales - refunds
        assert got.amount == sum(sales - refunds for sales, refunds in facts.values())
        assert {each.id: each.amount for each in got.brands} == dict(brands)
        assert {each.id: each.amount for each in got.categories} == dict(categories)
        found = {(market.id, each.id): each.amount for market in got.markets for each in market.brands}
        assert found == (dict(markets) if any(brands) else {})
