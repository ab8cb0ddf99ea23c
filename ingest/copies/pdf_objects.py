"""Short names for MuPDF's operations on a PDF's dictionaries and streams."""

from collections.abc import Container
from typing import TypeAlias

from pymupdf import mupdf

Object: TypeAlias = mupdf.PdfObj


def get(dictionary: Object, key: str) -> Object:
    return mupdf.pdf_dict_gets(dictionary, key)


def put(dictionary: Object, key: str, value: Object) -> None:
    mupdf.pdf_dict_puts(dictionary, key, value)


def name_at(dictionary: Object, key: str) -> str:
    return str(mupdf.pdf_to_name(get(dictionary, key)))


def entries(dictionary: Object) -> list[tuple[str, Object]]:
    return [
        (mupdf.pdf_to_name(mupdf.pdf_dict_get_key(dictionary, index)), mupdf.pdf_dict_get_val(dictionary, index))
        for index in range(mupdf.pdf_dict_len(dictionary))
    ]


def keys(dictionary: Object) -> dict[str, Object]:
    """The keys as MuPDF objects, which is the only form in which it accepts a name that is not UTF-8."""
    found = (mupdf.pdf_dict_get_key(dictionary, index) for index in range(mupdf.pdf_dict_len(dictionary)))
    return {mupdf.pdf_to_name(key): key for key in found}


def items(array: Object) -> list[Object]:
    """The array's items. A single value counts as an array of one."""
    if not mupdf.pdf_is_array(array):
        return [array] if mupdf.pdf_is_indirect(array) or not mupdf.pdf_is_null(array) else []
    return [mupdf.pdf_array_get(array, index) for index in range(mupdf.pdf_array_len(array))]


def array_of(pdf: mupdf.PdfDocument, values: list[Object]) -> Object:
    array = mupdf.pdf_new_array(pdf, len(values))
    for value in values:
        mupdf.pdf_array_push(array, value)
    return array


def keep_only(dictionary: Object, names: Container[str]) -> None:
    for name, key in keys(dictionary).items():
        if name not in names:
            mupdf.pdf_dict_del(dictionary, key)


def decoded(stream: Object) -> bytes:
    """The stream's content, or as much of it as can be decoded."""
    try:
        return bytes(mupdf.fz_buffer_extract_copy(mupdf.pdf_load_stream(stream)))
    except mupdf.FzErrorBase:
        return b""
