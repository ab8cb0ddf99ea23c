"""Reading scores that are XML, plain or zipped, without trusting them."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from lxml import etree

from scorewright.core.errors import InputError

# A whole opera in full score is about 100 MB of MusicXML.
MAX_XML_BYTES = 256_000_000
# Unpacked; an MSCZ may also hold parts, pictures and audio.
MAX_ARCHIVE_BYTES = 512_000_000
MAX_ARCHIVE_MEMBERS = 5_000

SCORE_SUFFIXES = (".musicxml", ".xml", ".mxl", ".mscx", ".mscz")
_CONTAINER = "META-INF/container.xml"
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, ValueError, OSError)


def parse_xml(data: bytes, name: str) -> etree._Element:
    """The root of `data`, without comments. Nothing outside `data` is ever read; `name` is for messages."""
    _refuse_large_xml(len(data), name)
    if not data.strip():
        raise InputError(f"{name}: the file is empty; save or export the score again")
    try:
        root = _parse(data, resolve_entities=False)
        doctype = root.getroottree().docinfo.internalDTD
        entities = list(doctype.iterentities()) if doctype is not None else []
        if external := [entity.name for entity in entities if entity.system_url is not None]:
            raise InputError(
                f"{name}: declares the external entity {external[0]!r}, and other files are never read into a score; "
                "remove it from the DOCTYPE"
            )
        if entities:
            root = _parse(data, resolve_entities=True)
    except etree.XMLSyntaxError as error:
        cause = " ".join(str(error.msg).split())
        raise InputError(f"{name}: not well-formed XML ({cause}); save or export the score again") from None
    # Behind an unread DTD, an undeclared entity is no syntax error, and would cut its text short.
    if (unknown := next(root.iter(etree.Entity), None)) is not None:
        raise InputError(f"{name}: line {unknown.sourceline} has the unknown entity {unknown.text}; type the character")
    return root


def read_score_xml(path: Path) -> etree._Element:
    """The root of a MusicXML or MuseScore file. Content decides whether it is zipped, since files get renamed."""
    if not is_archive(path):
        _refuse_large_xml(path.stat().st_size, str(path))
        return parse_xml(path.read_bytes(), str(path))
    members = read_archive(path)
    return parse_xml(members[score_member(members, str(path))], str(path))


def is_archive(path: Path) -> bool:
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a score file ({', '.join(SCORE_SUFFIXES)})")
    try:
        with path.open("rb") as file:
            return file.read(2) == b"PK"
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from None


def read_archive(path: Path) -> dict[str, bytes]:
    """Every member, in order. The limits are checked from the directory, and zipfile reads no more than that says."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
            size = sum(entry.file_size for entry in entries)
            if size > MAX_ARCHIVE_BYTES or len(entries) > MAX_ARCHIVE_MEMBERS:
                raise InputError(
                    f"{path}: unpacks to {size // 10**6:,} MB in {len(entries):,} files, past the limit of "
                    f"{MAX_ARCHIVE_BYTES // 10**6} MB and {MAX_ARCHIVE_MEMBERS:,} files; split the score by movement"
                )
            if any(entry.flag_bits & 1 for entry in entries):
                raise InputError(f"{path}: the archive has a password; unpack it and name the score inside")
            return {entry.filename: archive.read(entry) for entry in entries}
    except _DAMAGE as error:
        raise InputError(f"{path}: the archive is damaged ({error}); download or save it again") from None


def pack_archive(members: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            # Programs look for an .mxl's type at a fixed place in the file.
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def score_member(members: dict[str, bytes], name: str) -> str:
    """Which member is the score itself, as opposed to its parts, styles and pictures."""
    suffixes = (".mscx", ".musicxml", ".xml")
    listed = []
    if _CONTAINER in members:
        container = parse_xml(members[_CONTAINER], f"{name}: {_CONTAINER}")
        listed = [entry.get("full-path", "") for entry in container.iter("{*}rootfile")]
    present = [member for member in members if not member.startswith(("META-INF/", "Excerpts/", "__MACOSX/"))]
    for candidates in (listed, present):
        for suffix in suffixes:
            found = [member for member in candidates if member.lower().endswith(suffix) and member in members]
            if len(found) == 1 or (found and candidates is listed):
                return found[0]
            if found:
                raise InputError(f"{name}: holds {len(found)} scores and does not say which is meant; unpack it")
    raise InputError(f"{name}: the archive holds no score; expected an .mxl or .mscz file")


def _parse(data: bytes, *, resolve_entities: bool) -> etree._Element:
    parser = etree.XMLParser(
        resolve_entities=resolve_entities, no_network=True, load_dtd=False, remove_comments=True, remove_pis=True
    )
    return etree.fromstring(data, parser)


def _refuse_large_xml(size: int, name: str) -> None:
    if size > MAX_XML_BYTES:
        raise InputError(
            f"{name}: {size // 10**6:,} MB of XML is past the limit of {MAX_XML_BYTES // 10**6} MB; "
            "split the score by movement"
        )
