"""A picture of a score that needs no MuseScore: Verovio's engraving, as one HTML file."""

from html import escape
from pathlib import Path
from typing import Any

from scorewright.core.errors import ProgramError


def new_toolkit(options: dict[str, object]) -> Any:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    # Verovio keeps its default font folder for one thread only.
    toolkit.setResourcePath(str(Path(verovio.__file__).parent / "data"))
    toolkit.setOptions(options)
    return toolkit


def preview_html(musicxml: str, title: str) -> str:
    toolkit = new_toolkit({"svgViewBox": True, "breaks": "line" if "<print " in musicxml else "auto", "footer": "none"})
    if not toolkit.loadData(musicxml):
        raise ProgramError(
            f"{title}: Verovio could not engrave it; build to .musicxml, and open that in a notation program"
        )
    pages = "\n".join(toolkit.renderToSVG(page) for page in range(1, toolkit.getPageCount() + 1))
    head = f'<!DOCTYPE html>\n<meta charset="utf-8">\n<title>{escape(title)}</title>\n'
    return f'{head}<body style="max-width: 60em; margin: auto">\n{pages}\n</body>\n'
