"""Every word on screen passes through here. Values are filled in after translation, so they stay text."""

from gettext import NullTranslations

_catalogue = NullTranslations()


class Rounded(str):
    """Text with a rounded amount in it. `exact` is the same text with the amount in full."""

    exact: str

    def __new__(cls, text: str, exact: str) -> "Rounded":
        made = super().__new__(cls, text)
        made.exact = exact
        return made


def install(catalogue: NullTranslations) -> None:
    global _catalogue
    _catalogue = catalogue


def _(message: str, /, **values: object) -> str:
    return fill(_catalogue.gettext(message), **values)


def ngettext(singular: str, plural: str, number: int, /, **values: object) -> str:
    """The text may use `{count}`."""
    return fill(_catalogue.ngettext(singular, plural, number), count=f"{number:,}", **values)


def fill(template: str, /, **values: object) -> str:
    text = template.format(**values)
    exact = {name: value.exact for name, value in values.items() if isinstance(value, Rounded)}
    return Rounded(text, template.format(**values | exact)) if exact else text


def dotted(*parts: str | None) -> str:
    """The parts that are not empty, on one line."""
    given = [each for each in parts if each]
    text, exact = (
        " · ".join(getattr(each, "exact", each) if is_exact else each for each in given)
        for is_exact in (False, True)
    )
    return text if text == exact else Rounded(text, exact)
