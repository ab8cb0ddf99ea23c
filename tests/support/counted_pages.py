"""Pages' symbols put in any order and with any labels, and proofread with no working directory."""

import copy
from dataclasses import replace

from support.plans import compiled

from scorewright.ingest.numbered.numbering import number_piece
from scorewright.ingest.records.manifest import Manifest, Page, Source
from scorewright.omr.assemble.piece import assemble
from scorewright.omr.model.symbols import Box, Word
from scorewright.omr.verify.evidence.printed import PrintedPage
from scorewright.omr.verify.proofread import proofread


def proof_of(pages, document=None, source_pages=None):
    """By default of the pages' own draft. `source_pages` are their numbers in the file, where some were chosen."""
    pages = [replace(page, id=str(n)) for n, page in enumerate(pages, 1)]
    printed = {page.id: PrintedPage(page, True, None) for page in pages}
    source = Source("in.pdf", "originals/0001.pdf", "0" * 64, "pdf", 99)
    records = [
        Page(page.id, source.name, source.original, number, "ready", kind="music", systems=printed[page.id].systems([]))
        for page, number in zip(pages, source_pages or range(1, 99), strict=False)
    ]
    score = compiled(document or assemble(pages).plan).score
    return proofread(score, number_piece(Manifest([source], records), []), printed)


def is_page_number(page, word):
    return word.text.isdecimal() and word.box.top > 0.9 * page.height


def is_bar_number(page, word):
    return word.text.isdecimal() and word.box.left < page.staves[0].left + 5 and not is_page_number(page, word)


def is_letter(_page, word):
    return len(word.text) == 1 and word.text.isupper()


def relabelled(pages, which, new_text):
    """`new_text` is given each such word's text; where it returns None, the word is taken out."""
    pages = copy.deepcopy(pages)
    for page in pages:
        for word in [word for word in page.words if which(page, word)]:
            word.text = new_text(word.text)
        page.words = [word for word in page.words if word.text is not None]
    return pages


def without(pages, *kinds):
    for which in kinds:
        pages = relabelled(pages, which, lambda _: None)
    return pages


def word_at(page, text, x, y, height=1.3):
    """`x` is of its middle, and `y` of its baseline. The height is in staff spaces."""
    size = height * page.staves[0].space
    half = 0.35 * size * len(text)
    return Word(text, Box(x - half, y - size, x + half, y), y, size / 0.7)
