"""Where Salesdeck keeps a user's files."""

from pathlib import Path

from platformdirs import user_config_path


def default_settings() -> Path:
    return user_config_path("salesdeck", appauthor=False) / "salesdeck.toml"
