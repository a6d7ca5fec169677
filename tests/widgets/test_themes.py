import re
import runpy
from pathlib import Path
from string import Formatter

import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QPushButton

from tests.support.scenes import LONG_NAME, SCENES, SIZES, Stand
from themes import locales
from themes.appearance import Appearance
from themes.tokens import THEMES
from widgets.content.tables.registry import pages
from widgets.kit.view import View

TEXT_ON = {
    "panel": ("figure", "label", "accent", "rise", "fall", "healthy", "alarm", "caution", "notable"),
    "page": ("figure", "label", "caution"),
    "accent": ("panel",),
    "accent_tint": ("figure", "label", "accent"),
    "healthy_tint": ("figure", "label", "healthy", "rise", "fall"),
    "alarm_tint": ("figure", "label", "alarm"),
    "caution_tint": ("caution",),
    "notable_tint": ("figure", "label", "notable"),
    "banner": ("on_banner",),
}
GRAPHICS = ("accent", "accent_soft", "baseline", "healthy", "faded_accent")


def contrast(*colours):
    """WCAG 2's formula, apart from the product's own."""

    def luminance(colour):
        parts = [
            each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4
            for each in QColor(colour).getRgbF()
        ]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2] + 0.05

    return max(map(luminance, colours)) / min(map(luminance, colours))


@pytest.mark.parametrize("name", THEMES)
def test_text_and_graphics_have_their_contrast_with_any_brand_colour(name):
    weak = set()
    for brand in (None, "#e4002b", "#ffee00", "#000040", "#ffffff", "#808080"):
        for rise in ("green", "red"):
            theme = Appearance(name, brand, rise_colour=rise).tokens(is_wall=True)
            pairs = [(theme, text, ground, 4.5) for ground, texts in TEXT_ON.items() for text in texts]
            pairs += [(theme, each, "panel", 3) for each in GRAPHICS]
            pairs += [(theme.faded(), "figure", ground, 4.5) for ground in ("panel", "alarm_tint")]
            weak |= {
                (brand, one, other)
                for of, one, other, least in pairs
                if contrast(getattr(of, one), getattr(of, other)) < least
            }
    assert weak == set()


@pytest.mark.parametrize(
    ("system", "chosen", "language", "is_red"),
    [
        ("zh_CN.UTF-8", {}, "zh", True),
        ("zh_CN.UTF-8", {"rise_colour": "green"}, "zh", False),
        ("zh_CN.UTF-8", {"language": "en"}, "en", False),
        ("de_DE.UTF-8", {}, "en", False),
        ("C", {"language": "zh"}, "zh", True),
        ("nonsense", {"locale": "ja_JP"}, "en", True),
    ],
)
def test_the_language_and_the_colour_of_a_rise_follow_the_system_unless_set(
    monkeypatch, system, chosen, language, is_red
):
    monkeypatch.setenv("LC_ALL", system)
    appearance = Appearance(**chosen)
    appearance.activate()
    rise = QColor(appearance.tokens(is_wall=True).rise)
    assert (locales.current_language(), rise.red() > rise.green()) == (language, is_red)


def test_the_catalogue_has_every_message_with_the_same_fields():
    def fields(text):
        return {part[1:] for part in Formatter().parse(text) if part[1]}

    script = runpy.run_path(str(Path(__file__).parents[2] / "packaging" / "update_catalogues.py"))
    (path,) = script["CATALOGUES"]
    translated = {each.id: each.string for each in script["read"](path) if each.id and not each.fuzzy}
    assert translated.keys() == {each.id for each in script["source_messages"]() if each.id}
    for message, text in translated.items():
        english, chinese = (message, text) if isinstance(message, str) else (message[1], text[0])
        assert chinese, english
        assert fields(chinese) == fields(english), english


def test_a_chinese_screen_has_no_english_but_the_users_own(qtbot):
    stand, words = Stand(Appearance(language="zh"), None), set()
    qtbot.addWidget(stand.window)
    for page in pages():
        for scene in SCENES:
            window = stand.set(scene, page, SIZES["1080p"])
            texts = [
                each.whole
                for view in window.findChildren(View)
                if view.isVisible()
                for each in view.written()
            ]
            texts += [each.text() for each in window.findChildren(QPushButton)]
            words.update(re.findall(r"[A-Za-z]{2,}", " ".join(texts).replace(LONG_NAME, "")))
    own = "Double Store Stores Tmall East North South Online Duty manager ext host"
    indicators = "store hour channel minute day sales"
    assert words <= {"Kafka", "Salesdeck", "Ctrl", "Excel", *own.split(), *indicators.split()}
