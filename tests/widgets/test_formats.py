from decimal import Decimal

import pytest

from indicators.business import Business
from themes.formats import Formats


@pytest.mark.parametrize(
    ("currency", "amount", "full", "short"),
    [
        ("CNY", "286417530.5", "¥286,417,531", "¥286M"),
        ("CNY", "999499.9", "¥999,500", "¥999K"),
        ("CNY", "999500", "¥999,500", "¥1.00M"),
        ("GBP", "-0.125", "−£0.13", "−£0.13"),
        ("EUR", "12345", "€12,345", "€12.3K"),
        ("JPY", "594.5", "¥595", "¥595"),
        (None, "0", "0.00", "0"),
    ],
)
def test_money_is_rounded_once_half_up(currency, amount, full, short):
    formats, units = Formats(Business(currency=currency)), int(Decimal(amount) * 10_000)
    assert (formats.money(units), formats.short_money(units)) == (full, short)


def test_a_missing_change_is_a_dash_and_no_change_has_no_arrow():
    assert [Formats.change(each, 1) for each in (None, 0.0001, 0.124, -0.04)] == [
        "–",
        "0.0%",
        "▲ 12.4%",
        "▼ 4.0%",
    ]
