"""Builds the bundle in dist/, and this system's installer around it: `./dev package`."""

import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from notices import notices
from PySide6.QtGui import QImageReader

ROOT = Path(__file__).resolve().parent.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=ROOT)


def draw_icon(name: str, side: int) -> None:
    reader = QImageReader(str(ROOT / "themes" / "icon.svg"))
    reader.setScaledSize(reader.size() * (side / reader.size().width()))
    if not reader.read().save(str(BUILD / name)):
        raise SystemExit(f"Qt could not write {name}.")


def strip(bundle: Path) -> None:
    """Libraries that a wheel has patched and keeps in a `.libs` folder do not survive it."""
    libraries = (each for each in bundle.rglob("*.so*") if not each.is_symlink())
    run("strip", "--strip-unneeded", *(each for each in libraries if each.parent.suffix != ".libs"))


def main() -> None:
    BUILD.mkdir(exist_ok=True)
    (BUILD / "THIRD-PARTY.txt").write_text(notices(), "utf-8")
    draw_icon("icon.ico", 256)
    draw_icon("icon.icns", 512)
    run(sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", "packaging/salesdeck.spec")
    release = version("salesdeck")
    if sys.platform == "win32":
        run("iscc", f"/DVersion={release}", "packaging/windows/salesdeck.iss")
    elif sys.platform == "darwin":
        run(
            "hdiutil",
            "create",
            "-ov",
            "-srcfolder",
            DIST / "Salesdeck.app",
            DIST / f"salesdeck-{release}.dmg",
        )
    else:
        from deb import build_deb

        strip(DIST / "salesdeck")
        # Here the windowed program would be a second copy of the other, with all the Python code in it.
        (DIST / "salesdeck" / "salesdeck-window").symlink_to("salesdeck")
        build_deb(DIST / "salesdeck", BUILD / "deb", release)
    print(*sorted(DIST.iterdir()), sep="\n")


if __name__ == "__main__":
    main()
