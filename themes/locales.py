"""The process's language, and the locale that its numbers follow."""

import io
import sys
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

from babel import Locale, UnknownLocaleError, default_locale

from indicators import language

# Each language's locale, for when the system's is of another language.
LANGUAGES = {"en": "en_US", "zh": "zh_CN"}
CATALOGUES = Path(__file__).with_name("catalogues")
# Where red is the colour of a rise.
_RED_RISES = ("CN", "TW", "JP", "KR")

_language, _numbers = "en", Locale.parse("en_US")


def activate(chosen: str | None = None, locale: str | None = None) -> None:
    """What is not given follows the system."""
    global _language, _numbers
    system = _system_locale()
    _language = chosen or (system.language if system.language in LANGUAGES else "en")
    is_systems = not chosen or system.language == chosen
    _numbers = (
        Locale.parse(locale) if locale else system if is_systems else Locale.parse(LANGUAGES[_language])
    )
    language.install(_catalogue(_language))


def current_language() -> str:
    return _language


def number_locale() -> Locale:
    return _numbers


def rises_are_red() -> bool:
    return _numbers.territory in _RED_RISES or (
        _numbers.territory is None and _numbers.language in ("zh", "ja", "ko")
    )


def _system_locale() -> Locale:
    name = default_locale("LC_MESSAGES")
    if name is None and sys.platform != "linux":
        # Windows and macOS keep it outside the environment.
        from PySide6.QtCore import QLocale

        name = QLocale.system().name()
    try:
        return Locale.parse((name or "en_US").removesuffix("_POSIX"))
    except (UnknownLocaleError, ValueError):
        return Locale.parse("en_US")


@cache
def _catalogue(name: str) -> NullTranslations:
    """Compiled as it is loaded, so that there is no built file to fall behind."""
    if name == "en":
        return NullTranslations()
    from babel.messages import mofile, pofile

    compiled = io.BytesIO()
    with (CATALOGUES / f"{name}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    compiled.seek(0)
    return GNUTranslations(compiled)
