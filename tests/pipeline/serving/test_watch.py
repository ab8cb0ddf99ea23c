import pytest

from scorewright.core.storage.files import write_atomically
from scorewright.editor.edits.gate import Output
from scorewright.pipeline.account.builds import Build, record_build
from scorewright.pipeline.serving.watch import Watch


@pytest.fixture
def work(tmp_path):
    for name in ("manifest.json", "plan.json"):
        write_atomically(tmp_path / "work" / name, "{}")
    return tmp_path / "work"


@pytest.mark.parametrize("named", ["input_path", "output_dir", "plan", "by default"])
def test_a_correction_is_noticed_even_if_the_call_then_writes_the_same_file(work, named):
    watch = Watch({} if named == "by default" else {named: work / "plan.json" if named == "plan" else work})
    with watch.running():
        write_atomically(work / "manifest.json", "ours")
        (work / "corrections.json").write_text("theirs")
        write_atomically(work / "corrections.json", "ours")
        write_atomically(work / "plan.json", "ours")
    assert watch.changed_by_others() == [work / "corrections.json"]


def test_a_page_added_to_a_folder_counts_and_a_neighbour_of_the_output_does_not(tmp_path):
    scans, out = tmp_path / "scans", tmp_path / "out"
    write_atomically(scans / "1.png", "")
    watch = Watch({"input_path": [scans], "output_dir": out})
    with watch.running():
        write_atomically(out / "a.mscz", "ours")
    (out / "b.mscz").touch()
    (scans / ".DS_Store").touch()
    assert watch.changed_by_others() == []
    (scans / "2.png").touch()
    assert watch.changed_by_others() == [scans / "2.png"]


def test_a_path_argument_that_may_be_the_document_itself(work):
    assert Watch({"input_path": "{" + " " * 5000 + "\0}"}).is_empty
    assert not Watch({"input_path": str(work / "plan.json")}).is_empty


def test_a_check_rests_on_both_a_score_and_its_pages_and_an_edit_on_the_score_alone(work, tmp_path):
    score = tmp_path / "a.musicxml"
    Output(score).write("built")
    record_build(work, score, Build(plan=""))
    watches = [Watch({"workdir": work}), Watch({"workdir": score}), Watch({"input_path": score}, is_edit=True)]
    for watch in watches:
        with watch.running():
            pass
    (work / "corrections.json").touch()
    score.write_text("mended")
    both = [score, work / "corrections.json"]
    assert [watch.changed_by_others() for watch in watches] == [both, both, [score]]
