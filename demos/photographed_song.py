"""From a photo to an MSCZ as an agent goes, with a slip on the way. See photographed_song/README.md."""

from pathlib import Path

from PIL import Image
from walkthrough import SAME_MUSIC, check, pages, pipeline, save_side_by_side, start, trimmed

# The page was engraved from this plan. With one note changed, it stands in for an agent's reading.
SOURCE = Path(__file__).resolve().parent / "first_score" / "plan.json"
PRINTED, MISREAD = "D5/4.'all'", "B4/4.'all'"
FINDING = "notes +bar 6, voice.*Bb4.*D5"


def steps() -> None:
    source = SOURCE.read_text("utf-8")
    Path("source.json").write_text(source, "utf-8")
    Path("reading.json").write_text(source.replace(PRINTED, MISREAD), "utf-8")
    pipeline("prepare photo.jpg -o work", "2 systems of 3 staves, 9 bars")
    pipeline("view work --bars 5-6")
    pipeline("patch work reading.json", "all 9 bars are written")
    # The detector may doubt other bars too. Only what it says of the slip is checked.
    pipeline("verify work", FINDING)
    pipeline("view work --compare --bars 6 --staves 1")
    pipeline("patch work fix.json")
    check("bar 6, voice, note 1" not in pipeline("verify work"), "the fix should end the finding")
    pipeline("build work -o song.mscz")
    pipeline("build source.json -o source.mscz")
    pipeline("diff source.mscz song.mscz", SAME_MUSIC)


def draw() -> None:
    for name, view in (("bars.png", "p1-bars-5-6.*.png"), ("slip.png", "plan-bar6-staff1.*.png")):
        with Image.open(next(Path("work/views").glob(view))) as picture:
            save_side_by_side(name, [picture.convert("RGB").reduce(2)])
    pipeline("export song.mscz -o song.pdf")
    save_side_by_side("result.png", [trimmed(pages("song.pdf", 90)[0])])


if __name__ == "__main__":
    start(Path(__file__).with_suffix(""), steps, draw)
