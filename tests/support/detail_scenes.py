"""Products, stock and members that are hard to lay out."""

from dataclasses import replace
from datetime import timedelta

from indicators.details.answers import Answer, DetailQuery
from indicators.details.members import Buyers, Cohort, Members
from indicators.details.products import Launch, Market, Products, Seller
from indicators.details.stock import Horizon, Idle, Place, Stock, StockLine, Transfer

UNIT = 10_000


def with_details(snapshot, scene, long_name, largest):
    day, now = snapshot.day, snapshot.status.now
    names = (
        []
        if scene == "empty"
        else [long_name, *(f"Item {each}" for each in range(0 if scene == "one store" else 40))]
    )
    amounts = [
        (-1 if scene == "negative" else 1) * largest * UNIT // (2 + 9 * place) for place in range(len(names))
    ]
    sellers = [
        Seller(
            f"K{100_000 + place}",
            name,
            amount,
            abs(amount),
            abs(amount) // 30,
            abs(amount) // 5,
            987_654 * UNIT,
            1 / 6,
            1 / 30,
            0.48,
            abs(amount) / 1.4,
            0.4,
        )
        for place, (name, amount) in enumerate(zip(names, amounts, strict=True))
    ]
    products = Products(
        sum(amounts),
        sellers,
        [Market(False, name, name, sellers) for name in names[:7]],
        sellers[:9],
        sellers,
        [
            Launch(each.id, each.name, *[day - timedelta(days=9)] * 2, each.amount, 0.123, 30)
            for each in sellers[:12]
        ],
        True,
    )
    depot, shop = Place("W", long_name, "regional", "East"), Place("S", "Store 2", "store", "East")
    stock = Stock(
        Horizon(20, 4, "Double 11"),
        [
            StockLine(
                each.id,
                each.name,
                (987_654 * UNIT,) * 3,
                4321.5 * UNIT,
                54_321 * UNIT,
                120,
                (0, 2.5, 2.5)[place] if place < 3 else None,
                abs(each.amount) // 90,
                long_name if place == 1 else "East depot",
            )
            for place, each in enumerate(sellers)
        ],
        [Transfer(each.id, depot, shop, 12_345 * UNIT, abs(each.amount) // 99) for each in sellers],
        len(sellers),
        abs(sum(amounts)) // 90,
        987_654 * UNIT * bool(names),
        now - 60_000,
        len(sellers),
        [Idle(each.id, each.name, 54_321 * UNIT) for each in sellers],
    )
    groups = {each.name: Buyers(187_654, 43_210, each.amount) for each in sellers[:5]}
    days = [day - timedelta(days=each) for each in range(45 * bool(names))]
    members = Members(
        sum(groups.values(), Buyers()),
        groups,
        groups,
        day - timedelta(days=50),
        [(each, 600_000 + each.day * 9000) for each in days[29::-1]],
        998_765 * bool(names),
        999_876 * bool(names),
        [
            Cohort(
                each,
                123_456,
                tuple(123_456 // later if later < age else None for later in (1, 2, 3, 4, 5, 6, 7, 14, 30)),
            )
            for age, each in enumerate(days)
        ],
    )
    ask = DetailQuery(snapshot.scope, day, day, True, snapshot.business.baselines(day)[0])
    answers = {
        page: Answer(
            ask, result, snapshot.status.as_of and snapshot.status.as_of - 600_000 * (scene == "stale")
        )
        for page, result in (("products", products), ("stock", stock), ("members", members))
    }
    if scene in ("offline", "pinned"):
        answers = {
            page: replace(each, result=each.result if scene == "pinned" else None, problem="127.0.0.1:3306")
            for page, each in answers.items()
        }
    return replace(snapshot, details=answers)
