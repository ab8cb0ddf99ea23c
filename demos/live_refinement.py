"""Changing a score while MuseScore has it open. See live_refinement/README.md."""

from pathlib import Path

from walkthrough import SAME_MUSIC, engrave, pages, pipeline, save_side_by_side, start, trimmed

ADD_DYNAMIC = """addDynamic '{"staff": 0, "measure": 1, "type": "p"}'"""


def steps() -> None:
    engrave("bell")
    pipeline("transcribe bell.pdf -o bell.mscz")
    pipeline("open-score bell.mscz --headless", "^connected")
    try:
        pipeline(f"editor-command {ADD_DYNAMIC} --input-path bell.mscz", '"route": "native"')
        pipeline("history bell.mscz mark plain")
        pipeline("write bell.mscz ornate.json")
        pipeline("edit bell.mscz append_bars count=2")
        pipeline("history bell.mscz diff plain", "bar 3, soprano, notes", "bars 5-6 added")
        pipeline("undo bell.mscz --to plain", "2 to redo")
        pipeline("write bell.mscz cadence.json")
        pipeline("transpose bell.mscz --to-key 'A major'")
    finally:
        pipeline("close-score bell.mscz", "saved and closed")
    pipeline("diff intended.json bell.mscz", SAME_MUSIC)
    pipeline(
        "practice bell.mscz -o tracks", *(f"{part}-practice.mp3: .* peak -[01]" for part in ("soprano", "alto", "bass"))
    )


def draw() -> None:
    pipeline("export bell.mscz -o refined.pdf")
    save_side_by_side("before-and-after.png", [trimmed(pages(pdf, 80)[0]) for pdf in ("bell.pdf", "refined.pdf")])


if __name__ == "__main__":
    start(Path(__file__).with_suffix(""), steps, draw)
