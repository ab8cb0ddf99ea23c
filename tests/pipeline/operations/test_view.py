import re
import subprocess
import sys

import anyio
import cv2
import mcp
import numpy as np
import pytest
from support.drawn_pages import (
    RIGHT,
    DrawnPage,
    colours,
    make_workdir,
    plain_page,
    staff_lines,
    write_plan,
)

from scorewright.core.errors import InputError, UsageError
from scorewright.core.ranges import parse_ranges
from scorewright.ingest.records.manifest import Page, read_manifest, write_manifest
from scorewright.ingest.views import allowance, gallery
from scorewright.ingest.views.allowance import attaching_pictures
from scorewright.pipeline.operations.correct import correct
from scorewright.pipeline.operations.prepare import prepare
from scorewright.pipeline.operations.view import view
from scorewright.pipeline.serving.server import make_server

DUO = ["flute", "viola"]


@pytest.fixture
def duo(tmp_path):
    """Two pages of three systems of four bars."""
    return make_workdir(tmp_path, plain_page(), plain_page())


def within_limits(result):
    sizes = [colours(picture).shape[:2] for picture in result.pictures]
    small = all(max(size) <= 1568 and size[0] * size[1] <= 1_100_000 for size in sizes)
    return small and sum(picture.path.stat().st_size for picture in result.pictures) * 4 / 3 < 950_000


def all_pictures(folder, **request):
    """Follows the notes, as an agent would over MCP."""
    pictures, more = [], ["", "0"]
    while more:
        with attaching_pictures():
            result = view(folder, skip=int(more[1]), **request)
        assert len(result.pictures) <= 12
        assert within_limits(result)
        pictures += result.pictures
        more = re.search(r"`skip` (\d+)", result.note)
    return pictures


def shown(pictures, staves):
    """Each bar and staff that the captions name."""
    found = re.findall(r"[Bb]ars? ([\d,-]*\d)(?:, sta\w+ ([\d,-]+))? \(", " ".join(p.caption for p in pictures))
    return [
        (bar, staff)
        for bars, some in found
        for bar in parse_ranges(bars, 999, "bar")
        for staff in parse_ranges(some or "1-", staves, "staff")
    ]


def test_bars_come_at_reading_size_with_the_opening_set_apart_and_nothing_over_the_ink(duo):
    write_plan(duo, DUO)
    (picture,) = view(duo, bars="6-7", staves="violas").pictures
    assert picture.caption == "Bars 6-7, staff 2 (page 1, system 2)."
    lines = staff_lines(picture)
    assert len(lines) == 5
    assert 22 <= (lines[4] - lines[0]) / 4 <= 32.5

    red, _, blue = np.moveaxis(colours(picture), 2, 0)
    added, yellow, black = blue > red + 60, red > blue + 40, blue + red < 100
    rows, columns = np.nonzero(black)
    assert added[: rows.min()].any()
    assert added[:, : columns.min()].any()
    assert not added[rows.min() :, columns.min() :].any()
    end = np.nonzero(yellow)[1].max()
    assert (colours(picture)[rows.min() :, end + 2 : end + 12] == 255).all()


def test_the_opening_is_that_of_the_bars_own_system(tmp_path):
    page = plain_page()
    staff = page.systems[1].staves[0]
    page.image[staff.top : staff.bottom, 120:180] = 0
    make_workdir(tmp_path, page)
    ink = [(colours(view(tmp_path, bars=bar).pictures[0])[:, :250].sum(axis=2) == 0).sum() for bar in (3, 7, 11)]
    assert ink[1] > ink[0] + 5000
    assert ink[0] == ink[2]


def test_a_cue_staff_is_enlarged_to_reading_size(tmp_path):
    make_workdir(tmp_path, DrawnPage().system(300, spaces=[12, 16, 16]))
    for picture in view(tmp_path, system=1).pictures:
        spaces = np.diff(np.reshape(staff_lines(picture), (-1, 5))).mean(axis=1)
        assert spaces.min() > 21.5
        assert spaces.max() < 32.5


def test_a_page_of_31_staves_is_shown_whole_and_then_in_full(tmp_path):
    make_workdir(tmp_path, DrawnPage(height=5400).system(200, 31, gap=6))
    overview, *pictures = all_pictures(tmp_path, page=1)
    assert "31 staves, bars 1-4" in overview.caption
    assert sorted(shown(pictures, 31)) == [(bar, staff) for bar in range(1, 5) for staff in range(1, 32)]
    assert sum(len(staff_lines(picture)) for picture in pictures) % (31 * 5) == 0


def test_a_shell_gets_whole_pages_in_one_call(tmp_path, monkeypatch):
    monkeypatch.setattr(allowance, "ENOUGH_PATHS", 5)
    make_workdir(tmp_path, DrawnPage(height=6400).system(200, 31, gap=8).system(6250, 1), plain_page(1))
    result = view(tmp_path, bars="1-12")
    assert len(result.pictures) > allowance.MOST_PICTURES
    assert {bar for bar, _ in shown(result.pictures, 31)} == set(range(1, 9))
    assert f"`skip` {len(result.pictures)}" in result.note


def test_next_gives_a_shell_the_rest_of_the_page_and_a_host_a_helping(tmp_path):
    make_workdir(tmp_path, plain_page(4), plain_page(1))
    assert {bar for bar, _ in shown(view(tmp_path, next=True).pictures, 2)} == set(range(1, 17))
    make_workdir(long := tmp_path / "long", DrawnPage(height=4800).system(200, 12).system(2500, 12))
    with attaching_pictures():
        assert max(shown(view(long, next=True).pictures, 12)) == (4, 12)


def test_a_page_says_which_picture_is_the_whole_and_can_come_alone(duo):
    result = view(duo, page=2)
    assert "first picture is the whole page" in result.note
    assert view(duo, page=2, whole=True).pictures == result.pictures[:1] != result.pictures


def spaces_of(pictures):
    return [float(np.diff(staff_lines(picture)[:5]).mean()) for picture in pictures]


def test_one_bar_of_one_staff_and_a_small_region_are_shown_close(duo):
    usual, close = spaces_of(view(duo, bars=6, staves=2).pictures)
    assert usual < 33 < 52 < close < 65
    assert spaces_of(view(duo, page=1, region="30,7,45,13").pictures) == [pytest.approx(64, abs=1)]
    assert len(view(duo, bars=6).pictures) == 1


def test_several_close_ups_come_in_one_call(duo):
    singly = [each.path for bar, staff in ((6, 2), (2, 1)) for each in view(duo, bars=bar, staves=staff).pictures]
    assert [each.path for each in view(duo, bars="6:2, 2 : 1").pictures] == singly
    assert [each.path for each in view(duo, bars="6:2,2:1", skip=3).pictures] == singly[3:]
    for options in ({"bars": "6:2, 3"}, {"bars": "6:"}, {"bars": "6:2", "staves": 1}):
        with pytest.raises(UsageError, match="bar:staff"):
            view(duo, **options)


def test_a_wide_bars_close_up_comes_in_pieces_that_overlap(tmp_path):
    make_workdir(tmp_path, DrawnPage().system(200, barlines=(500, 1200, RIGHT)))
    _, *pieces = view(tmp_path, bars=2, staves=1).pictures
    (start, first_end), (second_start, end) = (
        map(int, re.search(r"region (\d+),\d+,(\d+)", piece.caption).groups()) for piece in pieces
    )
    assert start <= 29 < second_start < first_end < 71 <= end
    assert min(spaces_of(pieces)) >= 52


def test_a_close_up_is_cut_from_a_finer_original(tmp_path):
    fine = cv2.resize(plain_page(2).image[:1200], None, fx=3, fy=3, interpolation=cv2.INTER_NEAREST)
    # Hatching that is finer than the clean page's pixels.
    fine[500:560, 1800:1900] = np.where(np.arange(100) % 4 < 2, 0, 255)
    cv2.imwrite(str(tmp_path / "scan.png"), fine)
    work = tmp_path / "work"
    prepare([tmp_path / "scan.png"], output_dir=work)

    def stripes():
        gray = colours(view(work, bars=2, staves=1).pictures[1])[40:, 40:, 0]
        return np.count_nonzero(np.diff(gray.astype(int), axis=1) > 100, axis=1).max()

    assert stripes() > 15
    (work / read_manifest(work).pages[0].rendered).unlink()
    assert stripes() < 5


def test_next_walks_every_unwritten_bar_once(duo):
    entries = [{"bar": 2, "flute": "C5/1"}, {"bar": 3, "flute": "C5/1", "partial": True}]
    seen = []
    write_plan(duo, DUO, entries)
    while (result := view(duo, next=True)).pictures:
        seen += shown(result.pictures, 2)
        done = {bar for bar, _ in seen} | {2}
        write_plan(duo, DUO, [{"bar": bar, "flute": "C5/1"} for bar in done])
    assert seen == [(1, 1), (1, 2), (3, 2), *((bar, staff) for bar in range(4, 25) for staff in (1, 2))]
    assert result.note == "All 24 bars are written."


def test_next_can_be_kept_to_one_writers_share(duo):
    write_plan(duo, DUO, [{"bar": 13, "flute": "C5/1"}])
    assert shown(view(duo, next=True, bars="13-15", staves="flute").pictures, 2) == [(14, 1), (15, 1)]


def test_a_clef_that_changed_since_the_start_of_the_line_is_pointed_out(duo):
    write_plan(duo, DUO, [{"bar": 1, "time": "4/4", "viola": "C4/1"}, {"bar": 2, "viola": "C4/2 !clef:treble C5/2"}])
    assert re.search(r"CHANGED.*viola treble", view(duo, bars=3).pictures[0].caption)
    assert "CHANGED" not in view(duo, bars=2).pictures[0].caption
    assert "plan has" not in view(duo, bars=7).pictures[0].caption


def test_a_system_that_hides_staves_is_shown_whole_until_its_parts_are_given(tmp_path):
    make_workdir(tmp_path, DrawnPage().system(200, 3).system(1000, 2))
    write_plan(tmp_path, ["flute", "oboe", "viola"])
    unsure = view(tmp_path, bars=6, staves="viola")
    assert len(staff_lines(unsure.pictures[0])) == 10
    assert '"page 1 system 2: parts' in unsure.note

    correct(tmp_path, ["system 2: parts flute, viola"])
    picture, _ = view(tmp_path, bars=6, staves="viola").pictures
    assert (len(staff_lines(picture)), shown([picture], 3)) == (5, [(6, 3)])
    assert "not printed in bars 5-6" in view(tmp_path, bars="4-6", staves="oboe").note


def test_music_past_the_last_barline_is_not_hidden_silently(tmp_path):
    make_workdir(tmp_path, DrawnPage().system(200, barlines=(500, 850)))
    assert "run on unnumbered" in view(tmp_path, bars=2).pictures[0].caption


def test_a_bar_divided_by_a_line_break_is_shown_on_both_lines(duo):
    correct(duo, ["bar 5: continues"])
    captions = " ".join(picture.caption for picture in view(duo, bars=4).pictures)
    assert re.search(
        r"system 1\), where bar 4 goes on in the next line.*system 2\), where bar 4 goes on from", captions
    )


def test_a_line_without_barlines_comes_in_pieces(tmp_path):
    make_workdir(tmp_path, DrawnPage().system(200, barlines=(RIGHT,)))
    captions = " ".join(picture.caption for picture in view(tmp_path, bars=1).pictures)
    assert re.findall(r"piece (\d) of 2", captions) == ["1", "2"]


@pytest.mark.parametrize("region", ["10,5,40,20", "[10, 5, 40, 20]", "10% 5% 40% 20%", "0.1,0.05,0.4,0.2"])
def test_a_region_needs_no_layout(tmp_path, region):
    page = plain_page()
    page.kind, page.systems = "unreadable", []
    result = view(make_workdir(tmp_path, page), region=region)
    assert [picture.caption for picture in result.pictures] == ["Page 1, region 10,5,40,20."]
    assert len(staff_lines(result.pictures[0])) == 10
    assert "missing from the numbering on page 1" in result.note


def test_a_grainy_page_stays_within_limits_and_its_tiles_cover_it(tmp_path):
    page = DrawnPage(kind="unreadable")
    page.image = cv2.resize(np.random.default_rng(1).integers(0, 256, (1200, 850), np.uint8), (1700, 2400))
    _, *tiles = all_pictures(make_workdir(tmp_path, page), page=1)
    covered = np.zeros((100, 100), bool)
    for tile in tiles:
        left, top, right, bottom = map(int, re.findall(r"\d+", tile.caption)[1:])
        covered[top:bottom, left:right] = True
    assert len(tiles) > 4
    assert covered.all()


def test_next_shows_a_counted_page_by_region(tmp_path):
    page = plain_page(1)
    page.kind, page.systems = "unreadable", []
    correct(make_workdir(tmp_path, page), ["page 1: 4 bars"])
    assert all("holds bars 1-4" in picture.caption for picture in view(tmp_path, next=True).pictures)
    assert view(tmp_path, next=True).pictures


def test_overlays_cover_every_page_and_follow_corrections(tmp_path):
    make_workdir(tmp_path, DrawnPage(kind="blank"), *(plain_page(1) for _ in range(9)))

    def tints(picture):
        red, _, blue = np.moveaxis(colours(picture)[round(staff_lines(picture)[0]) + 4, 40:-100], 1, 0)
        signs = np.sign(red - blue)[(abs(red - blue) > 30) & (np.minimum(red, blue) > 180)]
        return 1 + np.count_nonzero(np.diff(signs))

    blank, *pages = all_pictures(tmp_path, overlay=True)
    assert "blank" in blank.caption
    assert [tints(picture) for picture in pages] == [4] * 9
    correct(tmp_path, ["bars 2-3: merge"])
    assert tints(view(tmp_path, page=2, system=1, overlay=True).pictures[0]) == 3


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"bars": 25}, "no bar 25: 24 bars"),
        ({"bars": 0}, "within 1-24"),
        ({"bars": "9-7"}, "rising"),
        ({"bars": "first"}, "cannot read bar"),
        ({"page": 3}, "within 1-2"),
        ({"page": "1b"}, "no page 1b"),
        ({"system": 1}, "which page"),
        ({"page": 1, "system": 4}, "within 1-3"),
        ({"page": 2, "bars": 1}, "no bar matches"),
        ({"bars": 1, "staves": 3}, "within 1-2"),
        ({"page": 1, "region": "100,200,900,800"}, "percent"),
        ({"page": 1, "region": "nan,0,50,50"}, "percent"),
        ({"page": 1, "region": "top"}, "cannot read region"),
        ({"bars": 1, "region": "0,0,50,50"}, "`page` alone"),
        ({"bars": 1, "whole": True}, "`page` alone"),
        ({"bars": 1, "skip": 5}, "no more than 5"),
        ({"skip": -1}, "from 0"),
    ],
)
def test_a_wrong_request_says_what_is_possible(duo, request_, message):
    with pytest.raises(UsageError, match=message):
        view(duo, **request_)


def test_a_broken_plan_does_not_hide_the_pages(duo):
    (duo / "plan.json").write_text("{")
    assert "The plan was not used" in view(duo, bars=1).note
    with pytest.raises(InputError, match=r"plan\.json"):
        view(duo, next=True)


def test_a_damaged_page_is_named_and_the_others_are_shown(duo):
    manifest = read_manifest(duo)
    manifest.pages[0] = Page("1", "book.pdf", "originals/book.pdf", 1, "damaged", problem="book.pdf page 1 is torn")
    write_manifest(duo, manifest)
    result = view(duo)
    assert (len(result.pictures), "page 1 is torn" in result.note) == (1, True)
    with pytest.raises(InputError, match="torn"):
        view(duo, page=1)


def test_old_pictures_are_forgotten_and_other_files_kept(duo, monkeypatch):
    monkeypatch.setattr(gallery, "KEPT", 2)
    first = view(duo, bars=1).pictures[0].path
    (duo / "views" / "notes.png").touch()
    later = [view(duo, bars=bar).pictures[0].path for bar in (2, 3)]
    assert set(first.parent.iterdir()) == {*later, first.parent / "notes.png"}


@pytest.fixture
def book(tmp_path):
    """Nine pages of eight bars, prepared for real and then all but the first set pending."""
    (tmp_path / "scans").mkdir()
    for number in range(9):
        page = plain_page(2)
        page.text(str(number), 800, 80)
        cv2.imwrite(str(tmp_path / "scans" / f"{number}.png"), page.image[:1200])
    prepare([tmp_path / "scans"], output_dir=tmp_path / "work")
    manifest = read_manifest(tmp_path / "work")
    manifest.pages[1:] = [Page(page.id, page.source, page.original, page.source_page) for page in manifest.pages[1:]]
    write_manifest(tmp_path / "work", manifest)
    return tmp_path / "work"


def test_pending_pages_are_prepared_as_they_are_needed(book):
    def ready():
        return [page.id for page in read_manifest(book).pages if page.state == "ready"]

    assert "Page 2-9 is not prepared" in view(book, next=True).note
    assert ready() == ["1"]
    assert view(book, page=9, region="0,0,50,50").pictures
    assert ready() == ["1", "9"]
    with attaching_pictures():
        assert "(page 2, system 1)" in view(book, bars=9).pictures[0].caption
        assert "bars 65-68" in view(book, page=9, overlay=True).pictures[0].caption


def test_a_client_gets_images_with_plain_text(duo):
    async def ask():
        async with mcp.Client(make_server()) as client:
            return await client.call_tool("score_view", {"workdir": str(duo), "bars": "2-3", "staves": 2})

    result = anyio.run(ask)
    assert result.content[0].text.startswith("Bars 2-3, staff 2")
    assert ([content.type for content in result.content], result.structured_content) == (
        ["text", "image", "text"],
        None,
    )


def test_the_command_line_takes_numbers_ranges_and_statements(duo):
    def run(*words):
        command = [sys.executable, "-m", "scorewright.pipeline.cli", *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert "31 bars in all" in run("correct", duo, "bar 2: rest 9", "bars 5-6: merge")
    assert "2-10 is a multi-bar rest" in run("view", duo, "--page", "1", "--bars", "4-5", "--staves", "2")
