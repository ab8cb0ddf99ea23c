"""From a full score's PDF to parts and a listening report. See orchestra/README.md."""

from pathlib import Path

from walkthrough import SAME_MUSIC, check, engrave, pages, pipeline, save_side_by_side, start, trimmed

# A bar's level in the listening report.
SILENT, HEARD = " +-120", r" +-[1-5]\d"


def steps() -> None:
    engrave("march")
    pipeline("transcribe march.pdf -o march.mscz", "16 bars, 8 staves")
    pipeline("diff source.json march.mscz", SAME_MUSIC)
    pipeline("instrument-audit march.mscz", "clarinet in Bb", "horn in F", "Every part sounds as it is named")
    pipeline("export march.mscz -o parts --parts all")
    check(len(list(Path("parts").glob("*.pdf"))) == 8, "each of the eight players should have a part")
    pipeline(
        "listen march.mscz --bars 11-14 --parts timpani,snare_drum -o drums.wav",
        f"timpani .* over time{SILENT * 2}{HEARD * 2}",
        f"snare_drum .* over time{HEARD * 4}",
    )


def draw() -> None:
    save_side_by_side("score.png", [trimmed(page) for page in pages("march.pdf", 80)])
    parts = [pages(f"parts/march-{part}.pdf", 80)[0] for part in ("clarinet_in_b", "snare_drum")]
    save_side_by_side("parts.png", list(map(trimmed, parts)))


if __name__ == "__main__":
    start(Path(__file__).with_suffix(""), steps, draw)
