import json
import random
import subprocess
import sys

import cv2
import pytest
from support.drawn_pages import BARLINES, HEIGHT, LEFT, RIGHT, WIDTH, DrawnPage, make_workdir, plain_page, write_plan

from scorewright.core.errors import InputError, UsageError
from scorewright.ingest.corrections.statements import read_statement
from scorewright.ingest.layout.model import Bar, System
from scorewright.ingest.numbered.numbering import read_piece, source_layout
from scorewright.ingest.records.manifest import read_manifest, write_manifest
from scorewright.pipeline.operations.correct import correct
from scorewright.pipeline.operations.prepare import prepare
from scorewright.pipeline.operations.view import view


@pytest.fixture
def duo(tmp_path):
    """Two pages of three systems of four bars."""
    return make_workdir(tmp_path, plain_page(), plain_page())


def geometry(systems):
    """The places of all staves and barlines."""
    return [
        [edge for staff in system.staves for edge in (staff.top, staff.bottom)]
        + [edge for bar in system.bars for edge in (bar.left, bar.right)]
        for system in systems
    ]


def missed_barline(systems):
    systems[0].bars[1:3] = [Bar(500, 1200)]


def false_barline(systems):
    systems[0].bars[1:2] = [Bar(500, 730), Bar(730, 850)]


def missed_staff(systems):
    del systems[1].staves[0]


def false_staff(systems):
    systems[0].staves.append(DrawnPage().system(530, 1).systems[0].staves[0])


def torn_system(systems):
    systems[0:1] = [System([staff], [Bar(LEFT, RIGHT)]) for staff in systems[0].staves]


def fused_systems(systems):
    systems[0:2] = [System(systems[0].staves + systems[1].staves, [Bar(LEFT, RIGHT)])]


def missed_system(systems):
    del systems[1]


def false_system(systems):
    systems.append(DrawnPage().system(2000, 1).systems[0])


@pytest.mark.parametrize(
    ("fault", "statements"),
    [
        (missed_barline, ["bar 2: split"]),
        (missed_barline, ["Page 1, Bar 2: split at 51%"]),
        (missed_barline, ["system 1: barlines 29, 50, 71, 94"]),
        (missed_barline, ["page 1 S1: barlines 6 30 49 70 95"]),
        (false_barline, ["bars 2–3: merge"]),
        (missed_staff, ["system 2: add staff at 30"]),
        (false_staff, ["system 1: drop staff 3"]),
        (torn_system, ["system 2: barlines 29,50,71,94", "systems 1-2: join"]),
        (fused_systems, ["system 1: split at staff 3"]),
        (missed_system, ["page 1: add system at 29,38"]),
        (missed_system, ["page 1: add system at 30,37 barlines 29,50,71,94"]),
        (false_system, ["system 4: drop"]),
    ],
)
def test_each_fault_of_detection_is_mended_to_the_pixel_from_rough_readings(tmp_path, fault, statements):
    page = plain_page()
    fault(page.systems)
    result = correct(make_workdir(tmp_path, page), statements)
    assert (result.status, result.bar_count) == ("pass", 12)
    found = geometry(read_piece(tmp_path).pages[0].systems)
    assert found == [pytest.approx(places, abs=3) for places in geometry(plain_page().systems)]


def test_the_statements_of_one_call_all_count_bars_as_they_were(duo):
    correct(duo, ["bar 2: rest 8", "bars 5-6: merge", "bar 13: movement", "bar 24: drop"])
    layout = source_layout(duo)
    assert (layout.multi_bar_rests, layout.movement_starts, layout.bar_count) == ({2: 8}, (19,), 29)
    assert (layout.system_starts, layout.page_starts) == ((1, 12, 15, 19, 23, 27), (1, 19))


@pytest.mark.parametrize("statement", ["bar 5: continues", "bars 4-5: merge"])
def test_a_bar_divided_by_a_line_break_counts_once(duo, statement):
    assert correct(duo, [statement]).bar_count == 23
    assert read_piece(duo).pages[0].systems[1].bar_numbers == [4, 5, 6, 7]


def test_pages_are_ordered_skipped_and_counted(tmp_path):
    make_workdir(tmp_path, plain_page(1), plain_page(2), plain_page(3), DrawnPage(kind="unreadable"))
    assert not source_layout(tmp_path).complete
    result = correct(tmp_path, ["pages: order 4,1,2,3", "page 2: skip", "page 4: 5 bars"])
    assert "The pages are read in the order 4,1-3." in result.changes
    assert (source_layout(tmp_path).page_starts, source_layout(tmp_path).complete) == ((1, 6, 10), True)
    assert correct(tmp_path, ["page 2: music"]).bar_count == 29


def test_parts_go_to_the_systems_with_that_many_staves(tmp_path):
    make_workdir(tmp_path, DrawnPage().system(100, 4).system(1000, 2).system(1500, 3))
    write_plan(tmp_path, ["soprano", "alto", "piano"])
    correct(tmp_path, ["bars 1-12: parts piano", "system 3: parts soprano+alto, none, piano.2"])
    carried = [system.carried(4) for system in read_piece(tmp_path).pages[0].systems]
    assert carried == [[(1,), (2,), (3,), (4,)], [(3,), (4,)], [(1, 2), (), (4,)]]
    assert source_layout(tmp_path).hides_staves


def test_parts_count_the_staves_that_the_same_call_leaves(tmp_path):
    page = plain_page()
    missed_staff(page.systems)
    correct(make_workdir(tmp_path, page), ["system 2: parts 1, 3", "system 2: add staff at 30"])
    assert read_piece(tmp_path).pages[0].systems[1].assigned == [(1,), (3,)]


def test_renumbering_written_bars_is_reported_and_the_plan_left_alone(duo):
    write_plan(duo, ["flute", "viola"], [{"bar": bar, "flute": "C5/1"} for bar in range(1, 9)])
    plan = (duo / "plan.json").read_bytes()
    assert correct(duo, ["bar 10: rest 4"]).status == "pass"
    result = correct(duo, ["bars 3-4: merge"])
    assert result.status == "needs_review"
    assert "bar 5-8 is now bar 4-7" in result.warnings[0]
    assert "bar 3-4 is now divided otherwise" in result.warnings[1]
    assert "bar 4-8 is now bar 5-9" in correct(duo, remove=2).warnings[0]
    assert "bar 1-4, which the plan has, are now other" in correct(duo, ["page 1 system 1: parts 2,1"]).warnings[0]
    assert (duo / "plan.json").read_bytes() == plan


def test_removing_a_correction_moves_no_later_one(duo):
    correct(duo, ["bar 2: rest 8"])
    correct(duo, ["bar 20: rest 3"])
    assert correct(duo).text().startswith("1. bar 2: rest 8\n2. bar 20: rest 3\n")
    correct(duo, remove=1)
    assert source_layout(duo).multi_bar_rests == {13: 3}
    assert correct(duo, remove="all").bar_count == 24


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("bar 2 split", "place and a colon"),
        ("bar 2: skip", "not something to say of a bar"),
        ("bar 2: split", "no barline shows"),
        ("bar 2: split at 80", "between 29 and 50"),
        ("bar 2: split at 700", "percentages"),
        ("bar 2: merge", "both sides"),
        ("bars 2,4: merge", "neighbouring"),
        ("bar 2: rest 0", "within 1-999"),
        ("bars 2-3: rest 4", "one bar at a time"),
        ("bar 2: continues", "first bar"),
        ("bar 99: drop", "no bar 99"),
        ("page 2 bar 2: drop", "not on page 2"),
        ("system 1: drop", "which page"),
        ("page 1 system 1: join", "none above"),
        ("page 1 system 1: split at staff 3", "within 2-2"),
        ("page 1 system 1: add staff at 80", "lies between"),
        ("page 1 system 1: barlines 6", "close no bar"),
        ("page 1 system 1: parts 1", "1 staves where 2"),
        ("page 1: add system at 9,10", "one staff"),
        ("pages: order 2", "two pages"),
    ],
)
def test_a_wrong_statement_refuses_the_whole_call(duo, statement, message):
    with pytest.raises(UsageError, match=message):
        correct(duo, ["bar 7: rest 2", statement])
    assert not (duo / "corrections.json").exists()


def test_every_example_in_the_help_can_be_read():
    for example in correct.__doc__.split('"')[1::2]:
        if ": " in example and example != "PLACE: FACT":
            assert read_statement(example.replace("X", "10").replace("Y", "10")).said


@pytest.mark.parametrize("seed", range(6))
def test_any_run_of_corrections_is_refused_or_leaves_bars_numbered_without_a_gap(duo, seed):
    dice = random.Random(seed)
    for _ in range(25):
        bar, x = dice.randint(1, 20), dice.randint(0, 100)
        page = f"page {dice.randint(1, 2)}"
        system = f"{page} system {dice.randint(1, 3)}"
        forms = [f"bar {bar}: {what}" for what in (f"split at {x}", "drop", "continues", "rest 3", "movement")]
        forms += [f"{system}: {what}" for what in ("join", "drop", "drop staff 1", "split at staff 2", "parts 1,3")]
        forms += [f"{system}: barlines {x},94", f"{system}: add staff at {x}", f"{page}: add system at {x}"]
        forms += [f"bars {bar}-{bar + 2}: merge", "pages: order 2,1"]
        try:
            correct(duo, dice.sample(forms, 2))
        except UsageError:
            continue
        piece = read_piece(duo)
        numbers = [number for _, s in piece.systems() for b in s.bars if not b.continues for number in b.numbers]
        assert numbers == list(range(1, source_layout(duo).bar_count + 1))
        assert all(len(system.staves) == len(system.assigned) for _, system in piece.systems())
    assert len(correct(duo).corrections) > 4
    assert view(duo, next=True).pictures
    assert len(view(duo, overlay=True).pictures) == 2


def test_writers_in_several_processes_lose_nothing(duo):
    code = (
        "import sys, pathlib; from scorewright.pipeline.operations.correct import correct\n"
        "for bar in range(int(sys.argv[2]), 25, 3): correct(pathlib.Path(sys.argv[1]), [f'bar {bar}: movement'])"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, duo, str(first)]) for first in (2, 3, 4)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert source_layout(duo).movement_starts == tuple(range(2, 25))
    assert [stored.number for stored in correct(duo).corrections] == list(range(1, 24))


def test_corrections_outlast_another_prepare_and_a_move(tmp_path):
    cv2.imwrite(str(tmp_path / "page.png"), plain_page().image)
    prepare([tmp_path / "page.png"], output_dir=tmp_path / "work")
    correct(tmp_path / "work", ["bar 6: rest 5"])
    for image in (tmp_path / "work" / "pages").iterdir():
        image.unlink()
    prepare([tmp_path / "page.png"], output_dir=tmp_path / "work")
    assert source_layout((tmp_path / "work").rename(tmp_path / "moved")).multi_bar_rests == {6: 5}


def test_a_correction_that_better_detection_has_made_true_or_void_does_no_harm(tmp_path):
    page = plain_page()
    missed_barline(page.systems)
    correct(make_workdir(tmp_path, page), ["bar 2: split", "bar 10: rest 4"])
    manifest = read_manifest(tmp_path)
    manifest.pages[0].systems = plain_page(2).systems
    write_manifest(tmp_path, manifest)
    result = correct(tmp_path)
    assert (result.status, result.bar_count) == ("needs_review", 8)
    assert [bool(stored.problem) for stored in result.corrections] == [False, True]


def test_version_1_stays_readable(duo):
    edit = {"action": "rest", "page": "000000000000:2", "x": (BARLINES[0] + 9) / WIDTH, "y": 230 / HEIGHT, "count": 4}
    stored = {"version": 1, "corrections": [{"number": 1, "said": "bar 14: rest 4", "edits": [edit]}]}
    (duo / "corrections.json").write_text(json.dumps(stored))
    assert source_layout(duo).multi_bar_rests == {14: 4}


def _holding(**edit):
    edits = [{"page": "000000000000:1", "x": 0.5, "y": 0.1, **edit}]
    return json.dumps({"version": 1, "corrections": [{"number": 1, "said": "", "edits": edits}]})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "damaged"),
        ("[]", "damaged"),
        ('{"version": 2}', "newer"),
        (_holding(action="rest", count=-4), "damaged"),
        (_holding(action="add_system"), "damaged"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_named_and_not_overwritten(duo, content, message):
    (duo / "corrections.json").write_text(content)
    with pytest.raises(InputError, match=message):
        correct(duo, ["bar 2: rest 2"])
    assert (duo / "corrections.json").read_text() == content
