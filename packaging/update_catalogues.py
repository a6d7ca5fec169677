"""Brings each translation's list of messages up to date with the source. New ones are left empty."""

from pathlib import Path

from babel.messages import Catalog, pofile
from babel.messages.extract import extract_from_dir

ROOT = Path(__file__).parent.parent
PACKAGES = ("app", "datasource", "indicators", "pipeline", "themes", "widgets")
CATALOGUES = sorted((ROOT / "themes" / "catalogues").glob("*.po"))


def source_messages() -> Catalog:
    found = Catalog()
    for package in PACKAGES:
        for _file, _line, message, _comments, _context in extract_from_dir(ROOT / package):
            found.add(message)
    return found


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return pofile.read_po(file)


if __name__ == "__main__":
    for path in CATALOGUES:
        catalogue = read(path)
        catalogue.update(source_messages(), no_fuzzy_matching=True, update_creation_date=False)
        for message in catalogue:
            message.flags.clear()
        with path.open("wb") as file:
            pofile.write_po(
                file, catalogue, width=0, no_location=True, sort_output=True, ignore_obsolete=True
            )
