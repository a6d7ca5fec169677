# /// script
# dependencies = ["fonttools"]
# ///
"""Makes the bundled fonts from Inter: `uv run packaging/make_fonts.py FOLDER_OF_INTER_OTFS`.

Qt 6.8 cannot switch on an OpenType feature from Python, so the tabular digits become the default ones.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

FAMILY = "Salesdeck Sans"
WEIGHTS = ("Regular", "Medium", "Bold")
# Latin, Greek, Cyrillic, punctuation, currency signs, arrows, minus and shapes.
UNICODES = "20-52F,1E00-1EFF,2000-206F,20A0-20BF,2190-2193,2212,25A0-25CF,2713"


def make_font(source: Path, target: Path) -> None:
    font = TTFont(source)
    features = font["GSUB"].table.FeatureList.FeatureRecord
    lookups = next(each.Feature.LookupListIndex for each in features if each.FeatureTag == "tnum")
    table = font["GSUB"].table.LookupList.Lookup[lookups[0]].SubTable[0]
    tabular = getattr(table, "ExtSubTable", table).mapping
    digits = {code: tabular[font.getBestCmap()[code]] for code in b"0123456789"}
    for cmap in font["cmap"].tables:
        cmap.cmap.update(digits)
    # A few of Inter's tabular digits are a hair wider than the rest.
    metrics, width = font["hmtx"], font["hmtx"][digits[ord("0")]][0]
    for glyph in digits.values():
        metrics[glyph] = (width, metrics[glyph][1])
    subsetter = subset.Subsetter(subset.Options(layout_features=["kern", "mark", "ccmp"], name_IDs=["*"]))
    subsetter.populate(unicodes=subset.parse_unicodes(UNICODES))
    subsetter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 3, 4, 6, 16):
            record.string = str(record).replace(
                "Inter", FAMILY.replace(" ", "") if record.nameID == 6 else FAMILY
            )
    font.save(target)


if __name__ == "__main__":
    fonts = Path(__file__).parent.parent / "themes" / "fonts"
    for weight in WEIGHTS:
        make_font(Path(sys.argv[1], f"Inter-{weight}.otf"), fonts / f"SalesdeckSans-{weight}.otf")
