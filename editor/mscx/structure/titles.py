"""The title and credits: in the frame above the music, and in the score's properties."""

from collections.abc import Mapping

from scorewright.editor.mscx.elements.finish import set_meta_tag
from scorewright.editor.mscx.elements.staves import Staff
from scorewright.editor.mscx.elements.walk import add, put, remove
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.linked.scores import every_staff

PROPERTIES = {
    "title": "workTitle",
    "subtitle": "subtitle",
    "composer": "composer",
    "lyricist": "lyricist",
    "arranger": "arranger",
    "rights": "copyright",
}
# The text style in formats 3 and 4.
_STYLES = {
    "title": ("Title", "title"),
    "subtitle": ("Subtitle", "subtitle"),
    "composer": ("Composer", "composer"),
    "lyricist": ("Lyricist", "poet"),
}
_FRAME_HEIGHT_SP = 15


def set_titles(file: ScoreFile, texts: Mapping[str, str]) -> list[str]:
    """`texts` are by the names in PROPERTIES; an empty text removes one."""
    for name, text in texts.items():
        set_meta_tag(file.root, PROPERTIES[name], text)
    with every_staff(file) as every:
        for top in (staff for staff in every if staff.is_top):
            for name in (name for name in _STYLES if name in texts):
                _print(top, name, texts[name])
    return ["the arranger is kept as a property; to print it, add it to the composer"] if texts.get("arranger") else []


def _print(top: Staff, name: str, words: str) -> None:
    frames = top.opening_frames
    styles = [style.lower() for style in _STYLES[name]]
    found = [text for frame in frames for text in frame.iter("Text") if text.findtext("style", "").lower() in styles]
    if not found and words:
        if not frames:
            frames = [add(top.body, "VBox", at=0)]
        put(frames[0], "height", f"{max(float(frames[0].findtext('height') or 0), _FRAME_HEIGHT_SP):g}")
        found = [add(frames[0], "Text")]
        add(found[0], "style", _STYLES[name][1 if top.version[0] >= 4 else 0])
    for text in found[:1]:
        put(text, "text", None)
        add(text, "text", words)
        if not words:
            remove(text)
