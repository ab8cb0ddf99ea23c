"""A picture of a score that needs no MuseScore: Verovio's engraving, as one HTML file."""

from html import escape
from pathlib import Path
from typing import Any

from scorewright.core.errors import ProgramError
from scorewright.core.files import write_atomically


def new_toolkit(options: dict[str, object]) -> Any:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    # Verovio keeps its default font folder for one thread only.
    toolkit.setResourcePath(str(Path(verovio.__file__).parent / "data"))
    toolkit.setOptions(options)
    return toolkit


def write_preview(musicxml: str, path: Path, title: str) -> Path:
    toolkit = new_toolkit({"svgViewBox": True, "breaks": "line" if "<print " in musicxml else "auto", "footer": "none"})
    if not toolkit.loadData(musicxml):
        raise ProgramError(f"{path}: Verovio could not engrave the score; open its MusicXML in a notation program")
    pages = "\n".join(toolkit.renderToSVG(page) for page in range(1, toolkit.getPageCount() + 1))
    head = f'<!DOCTYPE html>\n<meta charset="utf-8">\n<title>{escape(title)}</title>\n'
    write_atomically(path, f'{head}<body style="max-width: 60em; margin: auto">\n{pages}\n</body>\n')
    return path
