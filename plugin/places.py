"""Where MuseScore looks for plugins on each system, and where we keep what we know of editors."""

from pathlib import Path

from platformdirs import user_data_path, user_documents_path, user_state_path


def state_folder() -> Path:
    return user_state_path("scorewright", appauthor=False)


def plugins_folder(major_version: int) -> Path:
    return user_documents_path() / f"MuseScore{major_version}" / "Plugins"


def data_folder(major_version: int) -> Path:
    """Where MuseScore keeps its lists of enabled plugins."""
    return user_data_path("MuseScore", appauthor=False) / f"MuseScore{major_version}"
