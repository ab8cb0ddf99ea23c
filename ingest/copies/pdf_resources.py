"""Reducing a PDF page's resources to those that it draws, and stripping their metadata."""

import re
import zlib
from collections.abc import Iterator

from pymupdf import mupdf

from scorewright.ingest.copies.jpeg import bare_jpeg, split_jpeg
from scorewright.ingest.copies.jpeg2000 import bare_jpeg2000
from scorewright.ingest.copies.pdf_objects import (
    Object,
    array_of,
    decoded,
    entries,
    get,
    items,
    keep_only,
    keys,
    name_at,
    put,
)

_RESOURCE_KINDS = ("XObject", "Font", "ExtGState", "ColorSpace", "Pattern", "Shading", "Properties")
# These act without being named.
_DEFAULT_COLOURS = {"DefaultGray", "DefaultRGB", "DefaultCMYK"}
_STREAM_KEYS = ("Length", "Filter", "DecodeParms", "Type", "Subtype", "OC")
_KEYS_BY_SUBTYPE = {
    "Form": (*_STREAM_KEYS, "FormType", "BBox", "Matrix", "Resources", "Group"),
    "Image": (
        *(*_STREAM_KEYS, "Width", "Height", "ColorSpace", "BitsPerComponent", "Decode", "Intent", "Interpolate"),
        *("ImageMask", "Mask", "SMask", "SMaskInData", "Matte"),
    ),
}
# Any dictionary may have these. Editors keep a whole document under PieceInfo, and pdfTeX a file's path.
_METADATA_KEY = re.compile(r"Metadata|PieceInfo|LastModified|AF|PTEX\..*")
# Nothing that is drawn needs these, and each leads to the rest of the document.
_DOCUMENT_TYPES = ("Catalog", "Pages", "Page", "Filespec", "EmbeddedFile", "Metadata", "StructElem")
_STRIPPERS = {"DCTDecode": bare_jpeg, "DCT": bare_jpeg, "JPXDecode": bare_jpeg2000}

_NAME = re.compile(rb"/([^\0\s/\[\]<>(){}%]*)")
_ESCAPE = re.compile(rb"#([0-9A-Fa-f]{2})")
_INLINE_JPEG = re.compile(rb"/DCT(?:Decode)?\b.{0,400}?\bID\s{1,2}(?=\xff\xd8)", re.DOTALL)


class Pruner:
    """Removes unused resources. Pages often share one list, which names every page's pictures."""

    def __init__(self, pdf: mupdf.PdfDocument, broken: set[int], *, leaves_pages_out: bool) -> None:
        self._pdf, self._broken, self._leaves_pages_out = pdf, broken, leaves_pages_out
        # By the number of each pruned object that has no resources: the names that it takes from its user's.
        self._borrowed: dict[int, set[str]] = {}
        # Objects that have been swept, and lead to nothing broken.
        self._whole: set[int] = set()

    def prune_page(self, page: Object) -> None:
        stamps = [get(get(stamp, "AP"), "N") for stamp in items(get(page, "Annots"))]
        names = self._names_in(items(get(page, "Contents"))).union(*map(self._prune, stamps))
        put(page, "Resources", self._used(get(page, "Resources"), names))

    def sweep(self, start: Object) -> bool:
        """Take the metadata out of everything that a page or the catalogue leads to. False if any of that is broken."""
        waiting, seen = [value for _, value in entries(start)], set()
        while waiting:
            current = waiting.pop()
            if number := mupdf.pdf_to_num(current):
                if number in seen or number in self._whole:
                    continue
                seen.add(number)
            if mupdf.pdf_is_array(current):
                waiting += items(current)
            elif mupdf.pdf_is_dict(current):
                self._strip(current)
                waiting += [value for _, value in entries(current)]
        if not seen.isdisjoint(self._broken):
            return False
        self._whole |= seen
        return True

    def _prune(self, drawing: Object) -> set[str]:
        """Prune a form, a tiling pattern or a Type 3 font. Returns the names that it inherits from its user."""
        if name_at(drawing, "Subtype") == "Type3":
            streams = [glyph for _, glyph in entries(get(drawing, "CharProcs"))]
        elif mupdf.pdf_is_stream(drawing) and name_at(drawing, "Subtype") != "Image" and _has(drawing, "BBox"):
            streams = [drawing]
        else:
            return set()
        number = mupdf.pdf_to_num(drawing)
        if number and number in self._borrowed:
            return self._borrowed[number]
        self._borrowed[number] = set()
        names, resources = self._names_in(streams), get(drawing, "Resources")
        if mupdf.pdf_is_dict(resources):
            put(drawing, "Resources", used := self._used(resources, names))
            # MuPDF looks further out for a name that a form's own resources lack.
            names -= {name for _, listed in entries(used) for name in keys(listed)}
        self._borrowed[number] = names
        return names

    def _used(self, resources: Object, names: set[str]) -> Object:
        """New resources with only what is named. `names` gains what those borrow in turn."""
        used, done = mupdf.pdf_new_dict(self._pdf, len(_RESOURCE_KINDS)), set[str]()
        kinds = {kind: keys(get(resources, kind)) for kind in _RESOURCE_KINDS}
        for kind in _RESOURCE_KINDS:
            for listed in (resources, get(resources, kind)):
                if mupdf.pdf_to_num(listed) in self._broken:
                    # For the sweep to find.
                    put(used, "Broken", listed)
        while waiting := (names | _DEFAULT_COLOURS) - done:
            done |= waiting
            for kind, offered in kinds.items():
                for name in sorted(waiting & offered.keys()):
                    if not _has(used, kind):
                        put(used, kind, mupdf.pdf_new_dict(self._pdf, 4))
                    resource = mupdf.pdf_dict_get(get(resources, kind), offered[name])
                    mupdf.pdf_dict_put(get(used, kind), offered[name], self._needed(kind, resource))
                    for drawing in _drawings(kind, resource):
                        names |= self._prune(drawing)
        return used

    def _needed(self, kind: str, resource: Object) -> Object:
        """Marked content's properties are notes about it, unless they name its layer."""
        if kind == "Properties" and name_at(resource, "Type") not in ("OCG", "OCMD"):
            return mupdf.pdf_new_dict(self._pdf, 1)
        return resource

    def _names_in(self, streams: list[Object]) -> set[str]:
        """Every word that looks like a name, so that none which the content uses is missed."""
        names = set()
        for stream in streams:
            content = decoded(stream)
            if b"/DCT" in content and (bare := _with_bare_inline_jpegs(content)) != content:
                self._store_deflated(stream, bare)
            for name in set(_NAME.findall(content)):
                names.add(_ESCAPE.sub(lambda code: bytes([int(code[1], 16)]), name).decode(errors="surrogateescape"))
        return names

    def _strip(self, dictionary: Object) -> None:
        kind, subtype = name_at(dictionary, "Type"), name_at(dictionary, "Subtype")
        is_stream = mupdf.pdf_is_stream(dictionary)
        if kind in _DOCUMENT_TYPES:
            keep_only(dictionary, ())
            if is_stream:
                self._store_deflated(dictionary, b"")
        elif kind == "OCG":
            keep_only(dictionary, ("Type", "Intent", "Usage"))
            keep_only(get(dictionary, "Usage"), ("View", "Print", "Export", "Zoom"))
            put(dictionary, "Name", mupdf.pdf_new_text_string("Layer"))
        elif is_stream and subtype in _KEYS_BY_SUBTYPE:
            keep_only(dictionary, _KEYS_BY_SUBTYPE[subtype])
        else:
            keep_only(dictionary, {key for key in keys(dictionary) if not _METADATA_KEY.fullmatch(key)})
        if is_stream:
            self._strip_picture(dictionary)

    def _strip_picture(self, stream: Object) -> None:
        filters, settings = items(get(stream, "Filter")), items(get(stream, "DecodeParms"))
        last = mupdf.pdf_to_name(filters[-1]) if filters else ""
        if last in _STRIPPERS:
            stored = self._stored_picture(stream, filters)
            if (bare := _STRIPPERS[last](stored)) != stored:
                self._store(stream, bare, filters[-1], settings[-1] if len(settings) == len(filters) else None)
        # JBIG2's shared shapes were cut from every page of the book.
        shares_shapes = self._leaves_pages_out and any(_has(each, "JBIG2Globals") for each in settings)
        if shares_shapes and (pixels := decoded(stream)):
            self._store_deflated(stream, pixels)

    def _stored_picture(self, stream: Object, filters: list[Object]) -> bytes:
        """The picture's own encoded data, with any outer filters undone."""
        whole = get(stream, "Filter")
        put(stream, "Filter", array_of(self._pdf, filters[:-1]))
        stored = decoded(stream)
        put(stream, "Filter", whole)
        return stored

    def _store_deflated(self, stream: Object, content: bytes) -> None:
        self._store(stream, zlib.compress(content), mupdf.pdf_new_name("FlateDecode"), None)

    def _store(self, stream: Object, encoded: bytes, encoding: Object, settings: Object | None) -> None:
        mupdf.pdf_update_stream(self._pdf, stream, mupdf.fz_new_buffer_from_copied_data(encoded), 1)
        put(stream, "Filter", encoding)
        if settings is None:
            mupdf.pdf_dict_dels(stream, "DecodeParms")
        else:
            put(stream, "DecodeParms", settings)


def _has(dictionary: Object, key: str) -> bool:
    return bool(get(dictionary, key).m_internal)


def _drawings(kind: str, resource: Object) -> Iterator[Object]:
    """The objects in a resource that may have content and resources of their own."""
    if kind == "ExtGState":
        yield get(get(resource, "SMask"), "G")
        yield from items(get(resource, "Font"))[:1]
    elif kind in ("XObject", "Pattern", "Font"):
        yield resource


def _with_bare_inline_jpegs(content: bytes) -> bytes:
    pieces, at = [], 0
    while found := _INLINE_JPEG.search(content, at):
        bare, end = split_jpeg(content, found.end())
        pieces += [content[at : found.end()], bare]
        at = end
    return b"".join([*pieces, content[at:]])
