"""Looking at a built score."""

from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.core.storage.files import hidden_folder, scratch_folder, write_atomically
from scorewright.editor.live.sync import catch_up_with_editor
from scorewright.editor.musescore.locate import find_musescore
from scorewright.pipeline.results import Picture, Pictures


def preview(input_path: Path, *, page: int = 1, region: str | None = None, musescore: str | None = None) -> Pictures:
    """Picture one page of a score as MuseScore engraves it, to compare its look with the source.

    Args:
        input_path: An MSCZ or MusicXML file.
        page: From 1.
        region: A part to enlarge: "left,top,right,bottom" in percent.
        musescore: MuseScore's path or command.
    """
    import pymupdf

    from scorewright.ingest.views.canvas import MAX_AREA_PX, MAX_SIDE_PX
    from scorewright.ingest.views.regions import parse_region

    shares = parse_region(region) if region else (0, 0, 1, 1)
    program = find_musescore(musescore)
    if not input_path.is_file():
        raise UsageError(f"{input_path}: is not a score file; name the one that `build` wrote")
    catch_up_with_editor(input_path)
    folder = hidden_folder(input_path.absolute().parent)
    with scratch_folder(folder) as scratch:
        pdf = program.convert(input_path, Path(scratch, "pages.pdf"), strict=False)[0].read_bytes()
    with pymupdf.open(stream=pdf, filetype="pdf") as document:
        count = document.page_count
        if not 1 <= page <= count:
            raise UsageError(f"{input_path}: has no page {page}; its pages are 1-{count}")
        whole = document[page - 1].rect
        size = pymupdf.Rect(shares) * pymupdf.Matrix(whole.width, whole.height)
        zoom = min((MAX_AREA_PX / size.get_area()) ** 0.5, MAX_SIDE_PX / max(size.width, size.height)) * 0.99
        part = "".join(f"-{100 * share:.0f}" for share in shares) if region else ""
        picture = document[page - 1].get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), clip=size).tobytes("png")
    write_atomically(path := folder / f"{input_path.name}.{page}{part}.png", picture, like=input_path)
    return Pictures(pictures=[Picture(path, f"Page {page} of {count} of {input_path.name}.")])
