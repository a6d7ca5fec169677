"""The messages that every contender is given, with all of the contract's fields."""

CHANNELS = 10


def key(hour, store):
    return b'{"hour":"%s","store_id":"S%d","channel":"c%d"}' % (hour.encode(), store, store % CHANNELS)


def value(hour, store, cents):
    return key(hour, store)[:-1] + (
        b',"sales":%d.%02d,"refunds":12.5,"orders":10,"units":17,"discount":310.5,"member_sales":3000.25,'
        b'"new_member_sales":600.75,"last_order_at":1700000000000}' % divmod(cents, 100)
    )


def net_cents(cents):
    return cents - 1250
