"""Having MuseScore start the plugin by itself: version 3 at launch, and version 4 whenever it opens a score."""

import json
from pathlib import Path
from typing import Any

from lxml import etree

from scorewright.core.errors import InputError
from scorewright.core.storage.archive import parse_xml

FOLDER_NAME = "Scorewright"
MAIN_FILE = "scorewright.qml"

# MuseScore 4.6 looks for what to run on opening under the scheme `action`, where it never finds a plugin. So an
# extension that has this scheme in its own address runs the plugin. Both are listed, for a version that mends this.
_PLUGIN_PATH = f"extensions/v1/{FOLDER_NAME.lower()}/{MAIN_FILE}"
_STARTER_URI = "action://extensions/scorewright-starter"
_URIS = (f"musescore://{_PLUGIN_PATH}", _STARTER_URI)
_STARTER_MANIFEST = {
    "uri": _STARTER_URI,
    "type": "macros",
    "title": "Scorewright starter",
    "description": "Starts the Scorewright plugin when a score is opened.",
    "actions": [{"code": "main", "path": "main.js", "show_on_appmenu": False}],
}
_STARTER_SCRIPT = f'function main() {{\n    api.engraving.cmd("action://{_PLUGIN_PATH}?action=main");\n}}\n'

# New contents by path; None for a file to delete.
Changes = dict[Path, bytes | None]


def autostart_changes(major_version: int, plugin_folder: Path, data_folder: Path, *, enabled: bool) -> Changes:
    """Nothing is written here, so that a damaged list stops an install before it begins."""
    if major_version == 3:
        return _for_version_3(plugin_folder / MAIN_FILE, data_folder / "plugins.xml", enabled=enabled)
    return _for_version_4(data_folder, enabled=enabled)


def _for_version_3(main_file: Path, list_file: Path, *, enabled: bool) -> Changes:
    if list_file.exists():
        root = parse_xml(list_file.read_bytes(), str(list_file))
    elif enabled:
        root = etree.Element("museScore", version="3.01")
    else:
        return {}
    for entry in root.findall("Plugin"):
        if Path(entry.findtext("path", "")) == main_file:
            root.remove(entry)
    if enabled:
        entry = etree.SubElement(root, "Plugin")
        etree.SubElement(entry, "path").text = main_file.as_posix()
        etree.SubElement(entry, "load").text = "1"
    return {list_file: etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)}


def _for_version_4(data_folder: Path, *, enabled: bool) -> Changes:
    list_file, starter = data_folder / "extensions" / "config.json", data_folder / "extensions" / "scorewright-starter"
    files = {starter / "manifest.json": _as_json(_STARTER_MANIFEST), starter / "main.js": _STARTER_SCRIPT.encode()}
    entries = [entry for entry in _entries(list_file) if entry.get("uri") not in _URIS]
    if not enabled:
        return dict.fromkeys(files) | ({list_file: _as_json(entries)} if list_file.exists() else {})
    # Until it has written its own list, MuseScore goes by that of 4.3, whose plugins a new list would switch off.
    if not list_file.exists() and any(entry.get("enabled") for entry in _entries(data_folder / "plugins/plugins.json")):
        return {}
    entries += [{"uri": uri, "actions": [{"code": "main", "exec_point": "onpost_project_opened"}]} for uri in _URIS]
    return {**files, list_file: _as_json(entries)}


def _entries(list_file: Path) -> list[dict[str, Any]]:
    try:
        return [dict(entry) for entry in json.loads(list_file.read_bytes())]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError):
        raise InputError(f"{list_file}: MuseScore's list of plugins is damaged; move it away, and try again") from None


def _as_json(value: object) -> bytes:
    return json.dumps(value, indent=4).encode()
