"""Editing a saved MuseScore file in place."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from lxml import etree

from scorewright.core.archive import is_archive, parse_xml, read_archive, read_score_xml, score_member
from scorewright.core.errors import InputError
from scorewright.core.files import replacing

KNOWN_VERSIONS = (3, 4)
STYLE_MEMBER = "score_style.mss"


@contextmanager
def editing_mscz(path: Path) -> Iterator[etree._Element]:
    """Yield the `<museScore>` root of an MSCZ or MSCX. If the block succeeds, the file is replaced in one step."""
    path = path.resolve()
    members = read_archive(path) if is_archive(path) else {}
    score_name = score_member(members, str(path)) if members else ""
    root = parse_xml(members[score_name], str(path)) if members else read_score_xml(path)
    if root.tag != "museScore" or root.find("Score") is None:
        raise InputError(f"{path}: not a MuseScore file; convert it to .mscz first")
    if format_version(root) not in KNOWN_VERSIONS:
        raise InputError(
            f"{path}: has MuseScore's format {root.get('version')}, and only 3 and 4 can be edited; "
            "save it from one of those"
        )
    yield root
    content = etree.tostring(root, xml_declaration=True, encoding="UTF-8")
    with replacing(path) as temporary:
        if members:
            with zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, data in {**members, score_name: content}.items():
                    archive.writestr(name, data)
        else:
            temporary.write_bytes(content)
        shutil.copymode(path, temporary)


def format_version(root: etree._Element) -> int:
    """The major version of the file format, or 0 if the file does not say."""
    major = root.get("version", "").partition(".")[0]
    return int(major) if major.isdecimal() else 0


def parts_with_staves(root: etree._Element) -> list[tuple[etree._Element, list[etree._Element]]]:
    """Each `<Part>` of the main score, with the `<Staff>` elements that hold its bars."""
    # By order, because MuseScore 4.5 and later no longer number a part's staves.
    staves = iter(root.findall("Score/Staff"))
    return [(part, list(islice(staves, len(part.findall("Staff"))))) for part in root.findall("Score/Part")]
