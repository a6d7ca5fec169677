"""Where Salesdeck keeps a user's files."""

import hashlib
import sys
from pathlib import Path

from platformdirs import PlatformDirs

from datasource.problem import Problem

_FOLDERS = PlatformDirs("salesdeck", appauthor=False)


def own_settings() -> Path:
    return _FOLDERS.user_config_path / "salesdeck.toml"


def default_settings() -> Path:
    """The file that set-up was last given, where it lies, so that support can go on updating it."""
    try:
        chosen = _chosen_settings().read_text(encoding="utf-8")
    except (OSError, UnicodeError):
        return own_settings()
    # A power cut leaves a file empty, or full of zeros.
    return Path(chosen) if Path(chosen).is_absolute() and "\0" not in chosen else own_settings()


def has_settings() -> bool:
    """A chosen file counts even while its share is out of reach."""
    return default_settings() != own_settings() or own_settings().exists()


def remember_settings(path: Path) -> None:
    pointer = _chosen_settings()
    try:
        pointer.unlink(missing_ok=True)
        if path.resolve() != own_settings().resolve():
            pointer.parent.mkdir(parents=True, exist_ok=True)
            pointer.write_text(str(path.resolve()), encoding="utf-8")
    except OSError as error:
        raise Problem(f"Cannot write {pointer}: {error.strerror}.") from None


def _chosen_settings() -> Path:
    return _FOLDERS.user_config_path / "chosen-settings.txt"


def cache_folder() -> Path:
    # With the user's state, since cleaners empty the cache folder and an offline start depends on this.
    return _FOLDERS.user_state_path / "cache"


def records_file(kind: str, place: str) -> Path:
    return _FOLDERS.user_state_path / kind / f"{hashlib.sha256(place.encode()).hexdigest()[:16]}.sqlite"


def log_folder() -> Path:
    return _FOLDERS.user_log_path


def own_command() -> list[str]:
    """Starts another Salesdeck like this one."""
    return [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", "app"]
