"""Editing a saved MuseScore file in place."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path

from lxml import etree

from scorewright.core.errors import InputError
from scorewright.core.shell import shell_command
from scorewright.core.storage.archive import is_archive, parse_xml, read_archive, read_score_xml, score_member
from scorewright.core.storage.files import replacing

KNOWN_VERSIONS = (3, 4)
STYLE_MEMBER = "score_style.mss"


@contextmanager
def editing_mscz(path: Path) -> Iterator[etree._Element]:
    """Yield the `<museScore>` root of an MSCZ or MSCX. If the block succeeds, the file is replaced in one step."""
    path = path.resolve()
    members = read_archive(path) if is_archive(path) else {}
    score_name = score_member(members, str(path)) if members else ""
    root = parse_xml(members[score_name], str(path)) if members else read_score_xml(path)
    check_format(root, path)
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


def check_format(root: etree._Element, path: Path | str) -> None:
    """Refuse what is no score of MuseScore 3 or 4, and say how to make it one."""
    if root.tag != "museScore":
        raise InputError(f"{path}: not a MuseScore file; make one of it with: {converting_command(Path(path))}")
    if is_old_format(root):
        raise InputError(
            f"{path}: is from MuseScore {format_version(root)}, and this needs a file of 3 or 4; "
            f"make one with: {converting_command(Path(path))}"
        )
    if format_version(root) not in KNOWN_VERSIONS:
        raise InputError(f"{path}: has MuseScore's format {root.get('version')}; save it from MuseScore 3 or 4")
    if root.find("Score") is None:
        raise InputError(f"{path}: has no score in it; save it from MuseScore again")


def converting_command(path: Path) -> str:
    """Its output has a name that is free."""
    names = (f"{path.stem}-converted{f'-{n}' if n > 1 else ''}.mscz" for n in count(1))
    output = next(free for name in names if not (free := path.with_name(name)).exists())
    source, target = (f"./{each}" if str(each).startswith("-") else each for each in (path, output))
    return shell_command("pipeline", "convert", source, "-o", target)


def is_old_format(root: etree._Element) -> bool:
    return root.tag == "museScore" and 0 < format_version(root) < min(KNOWN_VERSIONS)


def format_version(root: etree._Element) -> int:
    """The major version of the file format, or 0 if the file does not say."""
    major = root.get("version", "").partition(".")[0]
    return int(major) if major.isdecimal() else 0


def parts_with_staves(root: etree._Element) -> list[tuple[etree._Element, list[etree._Element]]]:
    """Each `<Part>` of the main score, with the `<Staff>` elements that hold its bars."""
    # By order, because MuseScore 4.5 and later no longer number a part's staves.
    staves = iter(root.findall("Score/Staff"))
    return [(part, list(islice(staves, len(part.findall("Staff"))))) for part in root.findall("Score/Part")]
