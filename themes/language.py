"""Every word on screen passes through here. Values are filled in after translation, so they stay text."""

import gettext

_catalogue = gettext.NullTranslations()


def _(message: str, /, **values: object) -> str:
    return _catalogue.gettext(message).format(**values)


def ngettext(singular: str, plural: str, number: int, /, **values: object) -> str:
    """The text may use `{count}`."""
    return _catalogue.ngettext(singular, plural, number).format(count=f"{number:,}", **values)
