import pymupdf
import pytest
from support.page_files import book

from scorewright.ingest.sources.limits import MAX_READ_AS_DRAWN, DrawingLimit
from scorewright.ingest.sources.pdf_size import draws_more_than
from scorewright.pipeline import api

LINE = b"9 9 m 10 9 l S\n"


def draw_on(page, content, depth=0):
    """Adds `content` as a form, inside `depth` forms that each use the one within ten times."""
    document, resources = page.parent, "<</Font<</T<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for _ in range(depth + 1):
        form = document.get_new_xref()
        document.update_object(form, f"<</Type/XObject/Subtype/Form/BBox[0 0 99 99]/Resources{resources}>>")
        document.update_stream(form, content)
        resources, content = f"<</XObject<</F {form} 0 R>>>>", b"/F Do\n" * 10
    annotation = page.add_rect_annot(pymupdf.Rect(0, 0, 99, 99))
    document.xref_set_key(annotation.xref, "AP", f"<</N {form} 0 R>>")
    return document.reload_page(page)


@pytest.mark.parametrize(
    ("content", "depth", "is_over"),
    [
        (LINE * 90, 0, False),
        (LINE * 110, 0, True),
        (LINE, 12, True),
        (b"", 12, True),
        (b"9 9 m 10 9 l " * 110 + b"S", 0, True),
        (b"9 9 m " + b"10 9 l 9 10 l " * 450 + b"S", 0, False),
        (b"9 9 m " + b"10 9 l 9 10 l " * 550 + b"S", 0, True),
        (b"BT /T 1 Tf (" + b"x" * 110 + b") Tj ET", 0, True),
        (b"BI /W 1 /H 1 /BPC 8 /CS /G ID x EI\n" * 110, 0, True),
    ],
    ids=["few", "many", "nested", "empty forms", "one path", "long", "too long", "text", "pictures"],
)
def test_whatever_a_page_draws_is_counted(content, depth, is_over):
    page = draw_on(pymupdf.open().new_page(), content, depth)
    assert draws_more_than(page, DrawingLimit(shapes=100, segments=1000)) == is_over


def test_a_page_of_half_a_million_paths_is_refused_and_one_too_dense_to_read_exactly_is_scanned(tmp_path):
    document = pymupdf.open(book(tmp_path / "plain.pdf", "mm"))
    draw_on(document[0], LINE * (MAX_READ_AS_DRAWN.shapes // 10), 1)
    draw_on(document[1], LINE * 500, 3)
    document.save(tmp_path / "a.pdf")
    drafted = api.draft([tmp_path / "a.pdf"], output_dir=tmp_path / "work")
    assert (drafted.bars, drafted.scanned) == (6, "1")
    assert "a.pdf page 2 draws too much: over the limit of 200,000 shapes" in drafted.unread["2"]
