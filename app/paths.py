"""Where Salesdeck keeps a user's files."""

import hashlib
from pathlib import Path

from platformdirs import PlatformDirs

_FOLDERS = PlatformDirs("salesdeck", appauthor=False)


def default_settings() -> Path:
    return _FOLDERS.user_config_path / "salesdeck.toml"


def cache_folder() -> Path:
    # With the user's state, since cleaners empty the cache folder and an offline start depends on this.
    return _FOLDERS.user_state_path / "cache"


def records_file(kind: str, place: str) -> Path:
    return _FOLDERS.user_state_path / kind / f"{hashlib.sha256(place.encode()).hexdigest()[:16]}.sqlite"


def log_folder() -> Path:
    return _FOLDERS.user_log_path
