from indicators.checks.accounts import Limits, Moment
from indicators.checks.falls import Fall
from indicators.model.contract import STORE_HOUR
from tests.support.books import DAY, Books


class Shop:
    def __init__(self):
        self.books, self.fall, self.second = Books(), Fall(STORE_HOUR, Limits(15, 120)), 0

    def has(self, sales, orders, after=1):
        """Returns how much is in doubt."""
        row = {"hour": f"{DAY} 20:00", "store_id": "A", "channel": "c", "sales": sales, "orders": orders}
        self.books.add(STORE_HOUR, [row])
        self.second += after
        self.fall.follow(self.books.book(DAY), self.moment, 20, 0)
        return self.fall.amount // 10_000 if self.fall.began else 0

    @property
    def moment(self):
        return Moment(self.second, self.books.now)


def test_one_voided_order_is_a_correction_even_in_a_small_shop():
    shop = Shop()
    assert shop.has(445, 9) == shop.has(394, 8) == 0


def test_a_few_large_orders_do_not_repay_many_lost_ones_but_a_replay_does():
    shop = Shop()
    shop.has(4773, 90)
    assert shop.has(40, 1) == 4733
    assert shop.has(2540, 2) > 4500 < shop.has(4740, 3)
    assert shop.has(9513, 93) == 0


def test_a_replay_may_climb_back_in_steps():
    shop = Shop()
    shop.has(1000, 10)
    assert [shop.has(100 * step, step) for step in (1, 4, 7, 10)] == [900, 600, 300, 0]


def test_the_next_run_knows_of_a_fall_that_new_sales_have_covered():
    shop = Shop()
    shop.has(1000, 10)
    saved = shop.fall.last_good
    for step in range(1, 30):
        assert shop.has(50 * step, step, after=40) == 950
    floor, shop.fall = shop.fall.floor, Fall(STORE_HOUR, Limits(15, 120))
    shop.has(1500, 30)
    shop.fall.recall(saved, floor, shop.moment, 0)
    assert (shop.has(1550, 31), shop.fall.last_good) == (900, saved)
