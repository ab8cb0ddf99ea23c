"""Findings from their first listing to the finished score."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.plans import saved
from support.programs import corruption
from support.proofreading import SONG, changed

from scorewright.core.errors import InputError, PlanError, UsageError
from scorewright.core.storage.archive import read_score_xml
from scorewright.pipeline.api import patch, undo, verify
from scorewright.pipeline.cli import main
from scorewright.pipeline.operations.build import finalize
from scorewright.pipeline.operations.edit import edit
from scorewright.pipeline.operations.review_page import review
from scorewright.pipeline.registry import OPERATIONS
from scorewright.pipeline.serving.tools import Tool


def counts(result):
    return result.confirmed, result.doubted, result.unchecked


def test_the_command_prints_findings_and_does_not_fail(work):
    main = "from scorewright.pipeline.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", main, "verify", work, "--json"], capture_output=True, check=True)
    result = json.loads(done.stdout)
    assert (result["status"], result["confirmed"], result["doubted"]) == ("needs_review", 6, 2)
    assert [(each["bar"], each["staff"], each["kind"]) for each in result["findings"]] == [
        (1, 1, "notes"),
        (6, 2, "notes"),
    ]


def test_a_dismissal_holds_until_its_bar_changes(work):
    first, second = verify(work).findings
    assert verify(work, dismiss=first.id).findings == [second]
    patch(work, {"bars": [{"bar": 6, "pf.1": "[G4 B4]/2."}, {"bar": 1, "pf.2": "D3/2 A2!tenuto"}]})
    result = verify(work)
    assert (result.status, counts(result), result.dismissed) == ("pass", (8, 0, 0), [first.id])
    assert verify(work, restore="all").findings == [first]
    verify(work, dismiss=first.id)
    patch(work, {"bars": [{"bar": 1, "fl": "D5/4!p E5 A5/8 G5 A5/4!accent"}]})
    assert [each.message for each in verify(work).findings] == [first.message]


def test_a_faulty_dismissal_stores_nothing(work):
    patch(work, {"bars": [{"bar": 2, "pf.2": "G2/2"}]})
    first, _, error = verify(work).findings
    for other, words in (("abcdef", "no finding now"), (error.id, "mend it")):
        with pytest.raises(UsageError) as refusal:
            verify(work, dismiss=f"{first.id},{other}")
        assert words in refusal.value.details[0]
    assert verify(work).dismissed == []
    (work / "dismissed.json").write_text('{"format": "scorewright-dismissed", "version": 2, "findings": {}}')
    with pytest.raises(InputError, match="upgrade"):
        verify(work)


def test_what_is_unwritten_or_in_error_is_never_confirmed(work):
    saved(work, changed(SONG, {4: {"pf.2": None, "partial": True}}) | {"bars": SONG["bars"][:2]})
    result = verify(work)
    assert (result.status, counts(result), result.findings) == ("awaiting_agent", (2, 0, 6), [])
    saved(work, changed(SONG, {3: {"pf.2": None, "partial": True}, 7: {"fl": "A#4/4 C5"}}))
    result = verify(work)
    assert (counts(result), [(each.bar, each.kind) for each in result.findings]) == ((6, 1, 1), [(7, "plan")])
    assert [each.message for each in result.remarks] == [
        "bar 3: unchecked: not written yet, or in error (as bar:staff, 3:pf.1, 3:pf.2)"
    ]
    saved(work, {"bars": []})
    with pytest.raises(PlanError, match="nothing to check"):
        verify(work)


def test_writers_share_a_score_and_each_checks_a_run_of_bars(work):
    """As the skill teaches it."""
    slips = changed(SONG, {2: {"pf.2": "A2/1"}, 7: {"fl": "A#4/4 D5 E5"}})["bars"]
    saved(work, SONG | {"bars": []})
    patch(
        work,
        {"bars": [{"bar": 1, "time": "4/4", "key": 2, "partial": True}, {"bar": 6, "time": "3/4", "partial": True}]},
    )
    patch(work, {"bars": slips[5:]})
    [late] = verify(work, bars="6-8").findings
    patch(work, {"bars": slips[:5]})
    [early] = verify(work, bars="1-5").findings
    assert (early.bar, late.bar) == (2, 7)
    with ThreadPoolExecutor() as writers:
        list(writers.map(lambda finding: verify(work, dismiss=finding.id), (early, late)))
    assert counts(verify(work)) == (8, 0, 0)


def test_musical_checks_have_kinds_of_their_own_and_a_misprint_explains_a_difference(work):
    saved(
        work,
        changed(
            SONG,
            {8: {"fl": "D3/2.!fermata", "misprint": "printed two octaves higher"}, 4: {"fl": "F5/4 r C6/8 D6 E6/4"}},
        ),
    )
    assert [(each.bar, each.kind) for each in verify(work).findings] == [(4, "notes"), (8, "range"), (3, "tie")]
    assert [each.bar for each in verify(work, bars="5-").findings] == [8]
    assert [each.message for each in verify(work).remarks] == ["bar 8, fl: misprint: printed two octaves higher"]


def test_open_doubts_are_marked_in_the_score_and_cleared(work, tmp_path):
    def texts():
        return [
            " ".join("".join(each.itertext()).split()) for each in read_score_xml(score).iterfind(".//StaffText/text")
        ]

    patch(work, {"bars": [{"bar": 8, "misprint": "no final barline"}]})
    built = finalize(work, output_dir=tmp_path, mark_doubts=True)
    score = built.output_path
    assert (built.status, counts(built), built.dropped) == ("needs_review", (6, 2, 0), [])
    marked = texts()
    assert (len(marked), marked[0]) == (3, "Doubt: beat 3: the page has F sharp, the score A")
    assert "doubt" not in (work / "plan.json").read_text()
    assert edit(score, ["clear_doubts"]).changed
    assert (texts(), corruption(score)) == (["Misprint: no final barline"], None)
    undo(score)
    assert texts() == marked


def test_a_plan_without_pages_is_finalized_as_unchecked(tmp_path):
    built = finalize(saved(tmp_path, SONG), output_dir=tmp_path)
    assert (built.status, counts(built)) == ("pass", (0, 0, 8))


@pytest.mark.parametrize(
    "words", ["WORK --dismiss A --dismiss B", "WORK --dismiss A B", "--dismiss=A B WORK", "--dismiss A,B WORK"]
)
def test_several_findings_are_dismissed_in_one_call(work, words):
    first, second = (finding.id for finding in verify(work).findings)
    assert (
        main(
            ["verify", *(w.replace("A", first).replace("B", second).replace("WORK", str(work)) for w in words.split())]
        )
        == 0
    )
    assert verify(work).dismissed == sorted([first, second])


def test_the_tool_takes_a_list_of_ids_or_one_text(work):
    tool = Tool(next(operation for operation in OPERATIONS if operation.tool == "score_verify"))
    ids = sorted(finding.id for finding in verify(work).findings)
    assert tool.run(tool.checked({"workdir": str(work), "dismiss": ids})).structured_content["dismissed"] == ids
    assert (
        tool.run(tool.checked({"workdir": str(work), "restore": ",".join(ids)})).structured_content["dismissed"] == []
    )


def test_review_names_the_doubted_bars(work):
    assert review(work).text().startswith("Bar 1, Flute: beat 3: the page has F sharp, the score A\nBar 6, Piano")
