from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indicators.model.business import Business
from themes import locales
from themes.formats import Formats


def formats(locale="en_US", currency="CNY"):
    locales.activate("en", locale)
    return Formats(Business(currency=currency))


@pytest.mark.parametrize(
    ("locale", "currency", "amount", "full", "short"),
    [
        ("en_US", "USD", "12345678", "$12,345,678", "$12.35M"),
        ("en_US", "CNY", "2864175300.5", "¥2,864,175,301", "¥2.86B"),
        ("en_US", "CNY", "999994.9", "¥999,995", "¥999.99K"),
        ("en_US", "CNY", "999995", "¥999,995", "¥1.00M"),
        ("en_IN", "INR", "12345678", "₹1,23,45,678", "₹1.23\u00a0crore"),
        ("en_IN", "INR", "456789", "₹4,56,789", "₹4.57\u00a0lakh"),
        ("zh_CN", "CNY", "12345678", "¥12,345,678", "¥1,234.57万"),
        ("zh_CN", "CNY", "99999999", "¥99,999,999", "¥1.00亿"),
        ("zh_CN", "CNY", "-9999", "−¥9,999", "−¥9,999"),
        ("de_DE", "EUR", "12345678", "12.345.678\u00a0€", "12,35\u00a0Mio.\u00a0€"),
        ("en_GB", "GBP", "-0.125", "−£0.13", "−£0.13"),
        ("en_GB", "GBP", "-0.004", "£0.00", "£0.00"),
        ("ja_JP", "JPY", "594.5", "¥595", "¥595"),
        ("en_US", "CHF", "5", "CHF\u00a05.00", "CHF\u00a05.00"),
        ("en_US", None, "0", "0.00", "0"),
    ],
)
def test_money_follows_the_locale_and_is_rounded_once_half_up(locale, currency, amount, full, short):
    writer, units = formats(locale, currency), int(Decimal(amount) * 10_000)
    assert (writer.money(units), writer.short_money(units)) == (full, short)


@pytest.mark.parametrize(
    ("locale", "rounds", "rough"),
    [
        ("en_US", ["0", "500", "2.5K", "120M"], "¥12.3M"),
        ("zh_CN", ["0", "500", "2,500", "1.2亿"], "¥1,230万"),
        ("de_DE", ["0", "500", "2.500", "120\u00a0Mio."], "12,3\u00a0Mio.\u00a0¥"),
    ],
)
def test_axes_drop_their_zeros_and_estimates_their_false_precision(locale, rounds, rough):
    writer = formats(locale)
    assert [writer.axis(each * 10_000) for each in (0, 500, 2500, 120_000_000)] == rounds
    assert writer.rough_money(12_345_678 * 10_000) == rough


@given(st.integers(-(10**17), 10**17))
def test_a_short_amount_is_within_half_its_last_digit(units):
    text = formats("zh_CN", None).short_money(units)
    unit = {"万": 10**4, "亿": 10**8, "万亿": 10**12, "": 1}[text.lstrip("−0123456789,.")]
    number = Decimal(text.rstrip("万亿").replace(",", "").replace("−", "-"))
    assert abs(number * unit - Decimal(units) / 10_000) <= unit * Decimal(5).scaleb(
        number.as_tuple().exponent - 1
    )


def test_a_missing_change_is_a_dash_and_no_change_has_no_arrow():
    assert [formats().change(each, 1) for each in (None, 0.0001, 0.124, -0.04)] == [
        "–",
        "0.0%",
        "▲ 12.4%",
        "▼ 4.0%",
    ]
