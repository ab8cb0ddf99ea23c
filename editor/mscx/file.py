"""A MuseScore file in memory: the score's XML, and the other members of its archive."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lxml import etree

from scorewright.core.storage.archive import is_archive, parse_xml, read_archive, read_score_xml, score_member
from scorewright.editor.mscx.mscz import STYLE_MEMBER, check_format

_open_files: dict[int, "ScoreFile"] = {}


class ScoreFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Empty for an MSCX. MuseScore 4 keeps the style, the mixer and the parts here.
        self.members = read_archive(path) if is_archive(path) else {}
        self.score_name = score_member(self.members, str(path)) if self.members else ""
        self.root = parse_xml(self.members[self.score_name], str(path)) if self.members else read_score_xml(path)
        check_format(self.root, path)

    def contents(self) -> dict[str, bytes]:
        return self.members | {self.score_name: to_xml(self.root)}

    def packed(self) -> bytes:
        if not self.members:
            return to_xml(self.root)
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in self.contents().items():
                archive.writestr(name, data)
        return buffer.getvalue()

    @contextmanager
    def lending_root(self) -> Iterator[etree._Element]:
        """While it is lent, `members_beside` finds the rest of the archive from the root."""
        _open_files[id(self.root)] = self
        try:
            yield self.root
        finally:
            del _open_files[id(self.root)]


def members_beside(root: etree._Element) -> dict[str, bytes]:
    """The archive around a root that is being edited; changes to it are saved with the score."""
    return _open_files[id(root)].members if id(root) in _open_files else {}


def is_at_concert_pitch(score: etree._Element, style: bytes | None) -> bool:
    return (parse_xml(style, STYLE_MEMBER) if style else score).findtext("Style/concertPitch") == "1"


def read_for_viewing(path: Path) -> etree._Element:
    """The root of any score, never to be saved.

    Keys and chord symbols are saved as they are shown, and MuseScore 4 says in another member how that is.
    """
    root = read_score_xml(path)
    sheet = read_archive(path).get(STYLE_MEMBER) if is_archive(path) else None
    if sheet and (score := root.find("Score")) is not None and is_at_concert_pitch(score, sheet):
        etree.SubElement(etree.SubElement(score, "Style"), "concertPitch").text = "1"
    return root


def to_xml(root: etree._Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8")
