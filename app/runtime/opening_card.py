"""A picture of a desk's last total, with its time, which is on screen while the program loads."""

import hashlib
import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from app.host.display import has_a_viewer, start_qt
from app.host.paths import cache_folder, default_settings

if TYPE_CHECKING:
    from PySide6.QtGui import QImage
    from PySide6.QtWidgets import QLabel

_UNUSED_SECONDS = 2 * 86_400

# Of this process's command, if it is one that can have a card.
_path: Path | None = None
_label: "QLabel | None" = None


@contextmanager
def shown(arguments: list[str]) -> Iterator[None]:
    """Only the very command that saved a card shows it, since another may ask for other figures."""
    global _path, _label
    if arguments[:1] == ["show"] and has_a_viewer():
        command = ascii((arguments, os.path.realpath("."), default_settings()))
        _path = cache_folder() / f"{hashlib.sha256(command.encode()).hexdigest()[:16]}.png"
        _label = _open(_path) if os.access(_path, os.R_OK) else None
    try:
        yield
    finally:
        close()
        _path = _label = None


def close() -> None:
    if _label:
        _label.close()


def keep(picture: "QImage", inputs: Iterable[Path], until: float) -> None:
    """It is good until that time, or until one of those files changes."""
    if _path is None:
        return
    with suppress(OSError):
        stamps = _stamps(str(each.absolute()) for each in inputs)
        picture.setText("salesdeck", json.dumps([stamps, until, picture.devicePixelRatio()]))
        _path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _path.touch(mode=0o600)
        picture.save(str(_path))
        for each in _path.parent.glob("*.png"):
            if time.time() - each.stat().st_mtime > _UNUSED_SECONDS:
                each.unlink()


def forget() -> None:
    if _path:
        with suppress(OSError):
            _path.unlink()


def _stamps(paths: Iterable[str]) -> dict[str, int]:
    return {each: Path(each).stat().st_mtime_ns for each in paths}


def _open(path: Path) -> "QLabel | None":
    application = start_qt()
    from PySide6.QtCore import Qt
    from PySide6.QtGui import QImage, QPixmap
    from PySide6.QtWidgets import QLabel

    picture = QImage(str(path))
    try:
        stamps, until, density = json.loads(picture.text("salesdeck"))
        if stamps != _stamps(stamps) or time.time() >= until:
            return None
    except (OSError, ValueError):
        return None
    picture.setDevicePixelRatio(density)
    label = QLabel(None, Qt.WindowType.SplashScreen)
    label.setPixmap(QPixmap.fromImage(picture))
    label.adjustSize()
    label.move(label.screen().availableGeometry().center() - label.rect().center())
    label.show()
    # Nothing is painted until the display has answered.
    deadline = time.monotonic() + 0.2
    while not label.windowHandle().isExposed() and time.monotonic() < deadline:
        application.processEvents()
    application.processEvents()
    return label
