"""The licences of all that the bundle holds."""

import re
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

HERE = Path(__file__).parent
_QT = """
Salesdeck uses Qt and Qt for Python (PySide6 and Shiboken), copyright The Qt Company and others,
under the GNU Lesser General Public License, version 3. They are unmodified shared libraries in the
PySide6 and shiboken6 folders, and you may replace them with your own builds.
Their source is at https://download.qt.io/official_releases/
The notices of what Qt itself contains are at https://doc.qt.io/qt-6/licenses-used-in-qt.html
"""


def _needed(name: str, extras: frozenset[str], seen: set[tuple[str, frozenset[str]]]) -> Iterator[str]:
    if (name, extras) not in seen:
        seen.add((name, extras))
        yield distribution(name).name
        for each in map(Requirement, distribution(name).requires or ()):
            if not each.marker or any(each.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
                yield from _needed(each.name, frozenset(each.extras), seen)


def _sections() -> Iterator[tuple[str, str]]:
    yield "Qt", _QT
    yield "Maps", (HERE.parent / "themes" / "maps" / "CREDITS.txt").read_text("utf-8")
    yield from ((each.stem, each.read_text("utf-8")) for each in sorted((HERE / "licences").iterdir()))
    homes = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    yield "Python", next(path.read_text("utf-8") for home in homes if (path := home / "LICENSE.txt").exists())
    for package in map(
        distribution,
        sorted(
            {*_needed("salesdeck", frozenset({"oracle", "postgresql"}), set()), "pyinstaller"}, key=str.lower
        ),
    ):
        files = [
            each
            for each in package.files or ()
            if re.search(r"(?i)\.dist-info/.*(licen[cs]e|copying|notice)", each.as_posix())
        ]
        named = package.metadata.get("License-Expression") or package.metadata.get("License")
        if not files and not named:
            raise SystemExit(f"{package.name} states no licence.")
        yield (
            f"{package.name} {package.version}",
            "\n".join(each.read_text("utf-8") for each in files) or str(named),
        )


def notices() -> str:
    return "".join(f"{'=' * 78}\n{title}\n{'=' * 78}\n\n{text.strip()}\n\n" for title, text in _sections())
