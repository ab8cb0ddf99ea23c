"""Copying a PDF's chosen pages: they get a new page tree, and whatever that does not reach is dropped.

The document is changed in memory and not grafted onto a new one, so that a locked PDF keeps its lock.
"""

from collections.abc import Collection
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from scorewright.ingest.copies.pdf_objects import Object, array_of, entries, get, items, keep_only, put
from scorewright.ingest.copies.pdf_resources import Pruner
from scorewright.ingest.sources.pdf_file import opened

_INHERITED = ("MediaBox", "CropBox", "Rotate", "Resources")
_PAGE_KEYS = (*_INHERITED, "UserUnit", "Contents", "Group")
# What an annotation shows stays. Its author, dates, note, action and file do not.
_ANNOTATION_KEYS = ("Rect", "F", "OC")
_INTENT_KEYS = ("Type", "S", "DestOutputProfile")
_LAYER_SETTINGS = ("BaseState", "ON", "OFF", "AS", "Intent")


def copy_pdf(path: Path, name: str, numbers: Collection[int], password: str | None, target: Path) -> None:
    with opened(path, name, password) as (document, _):
        pdf = mupdf.pdf_document_from_fz_document(document.this)
        broken = _broken_objects(pdf)
        pruner = Pruner(pdf, broken, leaves_pages_out=len(numbers) < document.page_count)
        # Each is looked up before any is pruned, which may cut a way into the old tree.
        chosen = {number: _page(document, pdf, number - 1, broken) for number in sorted(numbers)}
        root = _catalogue(pdf)
        pruner.sweep(root)
        tree, kids = _new(pdf, "<</Type/Pages>>"), mupdf.pdf_new_array(pdf, max(numbers))
        for number in range(1, max(numbers) + 1):
            if number in chosen:
                page = chosen[number]
                pruner.prune_page(page)
                if not pruner.sweep(page):
                    _mark_damaged(pdf, page)
            else:
                page = _new(pdf, "<</MediaBox[0 0 72 72]/Resources<<>>>>")
            put(page, "Type", mupdf.pdf_new_name("Page"))
            put(page, "Parent", tree)
            mupdf.pdf_array_push(kids, page)
        put(tree, "Kids", kids)
        put(tree, "Count", mupdf.pdf_new_int(max(numbers)))
        put(root, "Pages", tree)
        trailer = mupdf.pdf_trailer(pdf)
        # The key of a locked PDF is made from its ID.
        keep_only(trailer, ("Size", "Encrypt", "ID") if get(trailer, "Encrypt").m_internal else ("Size",))
        put(trailer, "Root", root)
        options = mupdf.PdfWriteOptions()
        options.do_garbage, options.dont_regenerate_id = 2, 1
        options.do_encrypt = pymupdf.PDF_ENCRYPT_KEEP
        mupdf.pdf_save_document(pdf, str(target), options)


def _broken_objects(pdf: mupdf.PdfDocument) -> set[int]:
    """Load every object and list the broken ones. Loading one later would start a repair that undoes our changes."""
    broken, numbers, was_repaired = set(), range(1, mupdf.pdf_xref_len(pdf)), mupdf.pdf_was_repaired(pdf)
    for number in numbers:
        try:
            mupdf.pdf_load_object(pdf, number)
        except mupdf.FzErrorBase:
            broken.add(number)
    if mupdf.pdf_was_repaired(pdf) and not was_repaired:
        broken |= {number for number in numbers if mupdf.pdf_is_null(mupdf.pdf_new_indirect(pdf, number, 0))}
    return broken


def _page(document: pymupdf.Document, pdf: mupdf.PdfDocument, index: int, broken: set[int]) -> Object:
    page = _new(pdf, "<<>>")
    try:
        old = mupdf.pdf_lookup_page_obj(pdf, index)
        for key in _PAGE_KEYS:
            value = mupdf.pdf_dict_gets_inheritable(old, key) if key in _INHERITED else get(old, key)
            if value.m_internal:
                put(page, key, value)
        if mupdf.pdf_array_len(get(old, "Annots")) and (stamps := _shown_annotations(document[index])):
            put(page, "Annots", array_of(pdf, stamps))
        has_content = all(map(mupdf.pdf_is_stream, items(get(old, "Contents"))))
        is_whole = has_content and mupdf.pdf_is_dict(old) and mupdf.pdf_to_num(old) not in broken
    except (mupdf.FzErrorBase, RuntimeError, ValueError):
        is_whole = False
    if not is_whole:
        _mark_damaged(pdf, page)
    return page


def _mark_damaged(pdf: mupdf.PdfDocument, page: Object) -> None:
    """Add invalid content, so that rendering reports the damage. Saving would otherwise drop all trace of it."""
    put(page, "Contents", array_of(pdf, [*items(get(page, "Contents")), mupdf.pdf_new_int(0)]))


def _shown_annotations(page: pymupdf.Page) -> list[Object]:
    """The visible annotations, each as a stamp of its appearance. Links, pop-ups and hidden ones are left out."""
    own = mupdf.pdf_page_from_fz_page(page.this)
    pdf, stamps = own.doc(), []
    for annotation, step in (
        (mupdf.pdf_first_annot(own), mupdf.pdf_next_annot),
        (mupdf.pdf_first_widget(own), mupdf.pdf_next_widget),
    ):
        while annotation.m_internal:
            mupdf.pdf_annot_request_synthesis(annotation)
            mupdf.pdf_update_annot(annotation)
            if not mupdf.fz_is_empty_rect(_drawn_area(annotation)):
                stamps.append(_stamp(pdf, annotation))
            annotation = step(annotation)
    return stamps


def _drawn_area(annotation: mupdf.PdfAnnot) -> mupdf.FzRect:
    area = mupdf.FzRect(mupdf.FzRect.Fixed_EMPTY)
    device = mupdf.fz_new_bbox_device(area)
    mupdf.pdf_run_annot(annotation, device, mupdf.FzMatrix(), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return area


def _stamp(pdf: mupdf.PdfDocument, annotation: mupdf.PdfAnnot) -> Object:
    old, stamp = mupdf.pdf_annot_obj(annotation), _new(pdf, "<</Type/Annot/Subtype/Stamp/AP<<>>>>")
    for key, value in entries(old):
        if key in _ANNOTATION_KEYS:
            put(stamp, key, value)
    put(get(stamp, "AP"), "N", mupdf.pdf_annot_ap(annotation))
    return stamp


def _catalogue(pdf: mupdf.PdfDocument) -> Object:
    """A new catalogue with only what affects the pages' look: layer visibility and output colours."""
    old, root = get(mupdf.pdf_trailer(pdf), "Root"), _new(pdf, "<</Type/Catalog>>")
    if mupdf.pdf_is_dict(layers := get(old, "OCProperties")):
        keep_only(layers, ("OCGs", "D"))
        keep_only(get(layers, "D"), _LAYER_SETTINGS)
        put(root, "OCProperties", layers)
    if mupdf.pdf_is_array(intents := get(old, "OutputIntents")):
        for intent in items(intents):
            keep_only(intent, _INTENT_KEYS)
        put(root, "OutputIntents", intents)
    return root


def _new(pdf: mupdf.PdfDocument, source: str) -> Object:
    return mupdf.pdf_add_object(pdf, pymupdf.JM_pdf_obj_from_str(pdf, source))
