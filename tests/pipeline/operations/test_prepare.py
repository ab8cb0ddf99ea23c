import json
import shutil
from contextlib import contextmanager

import numpy as np
import pymupdf
import pytest
from support.page_files import WALTZ, WALTZ_SHAPE, book, first_system, save, scan_pdf, shape, waltz

from scorewright.core.errors import InputError, UsageError
from scorewright.core.progress import listening
from scorewright.ingest.numbered.on_demand import OnDemandPiece
from scorewright.ingest.preparing.pending import _passwords, prepare_pending
from scorewright.ingest.records.workdir import Workdir
from scorewright.pipeline.operations.prepare import prepare


def box_in_original(workdir, page):
    points = workdir.warp(page).mesh.reshape(-1, 2)
    return (*points.min(axis=0), *points.max(axis=0))


@pytest.fixture
def work(tmp_path):
    return tmp_path / "work"


@contextmanager
def interrupted(after_pages=0):
    def interrupt(done, *_):
        if done == after_pages:
            raise KeyboardInterrupt

    with listening(interrupt), pytest.raises(KeyboardInterrupt):
        yield


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in (folder / "pages").iterdir()}


def test_a_pdf_becomes_a_working_directory_that_can_be_moved(work, tmp_path):
    source = shutil.copy(WALTZ, tmp_path / "Valse d’été (n° 2).PDF")
    result = prepare([source], output_dir=work)
    assert (result.status, result.pages, result.staves_per_system, result.bars) == ("awaiting_agent", 1, {"2": 4}, 24)
    assert "1 page, 4 systems of 2 staves, 24 bars" in result.text()
    source.unlink()
    moved = Workdir.open(work.rename(tmp_path / "moved"))
    [page] = moved.pages
    assert str(tmp_path) not in (moved.path / "manifest.json").read_text()
    assert pymupdf.open(moved.path / page.original)[0].get_text() == pymupdf.open(WALTZ)[0].get_text()
    assert shape(page.systems) == WALTZ_SHAPE
    assert moved.image(page).shape == (page.height, page.width)
    assert box_in_original(moved, page) == pytest.approx(tuple(pymupdf.open(WALTZ)[0].rect))


def test_skipped_pages_are_named_and_progress_is_told(work, tmp_path):
    heard = []
    with listening(lambda done, total, _: heard.append((done, total))):
        result = prepare([book(tmp_path / "songs.pdf", "tmbm")], output_dir=work)
    assert result.skipped == {"1": "no music, only text or pictures", "3": "blank"}
    assert result.bars == 12
    assert heard == [(done, 4) for done in range(5)]


def test_a_range_counts_through_a_folder_in_natural_order(work, tmp_path):
    (scans := tmp_path / "scans").mkdir()
    save(scans / "p10.png", first_system())
    book(scans / "p2.pdf", "tm")
    (scans / "notes.txt").touch()
    result = prepare([scans], output_dir=work, pages="3,2")
    assert [(page.source, page.source_page) for page in Workdir.open(work).pages] == [("p10.png", 1), ("p2.pdf", 2)]
    assert [source.first_page for source in Workdir.open(work).manifest.sources] == [3, 1]
    assert "notes.txt" in result.notes[0]
    with pytest.raises(UsageError, match="within 1-3"):
        prepare([scans], output_dir=work, pages="4")


def test_the_halves_of_an_upside_down_spread_map_back_to_their_places(work, tmp_path):
    spread = np.rot90(np.hstack([waltz(), waltz()]), 2)
    prepare([save(tmp_path / "spread.png", spread)], output_dir=work)
    workdir = Workdir.open(work)
    assert [page.id for page in workdir.pages] == ["1a", "1b"]
    left, right = (box_in_original(workdir, page) for page in workdir.pages)
    assert left[0] == pytest.approx(right[2], abs=2)
    assert (right[0], left[2]) == pytest.approx((0, spread.shape[1]), abs=2)


def test_a_damaged_page_or_file_loses_no_other(work, tmp_path):
    document = pymupdf.open(scan_pdf(tmp_path / "whole.pdf", [first_system(), first_system() // 2 + 127]))
    document.update_stream(xref := document[1].get_images()[0][0], b"\xff\xd8 no picture", compress=False)
    document.xref_set_key(xref, "Filter", "/DCTDecode")
    document.save(tmp_path / "scan.pdf")
    (tmp_path / "empty.png").touch()
    result = prepare([tmp_path / "scan.pdf", tmp_path / "empty.png", WALTZ], output_dir=work)
    assert result.bars == 30
    assert "scan.pdf page 2 is damaged" in result.failed["2"]
    assert "empty.png is empty" in result.failed["3"]


@pytest.mark.parametrize(("pages", "cause"), [("b", "the page is blank"), ("tb", "no music found")])
def test_input_without_music_is_refused_and_leaves_nothing(work, tmp_path, pages, cause):
    with pytest.raises(InputError, match=rf"a\.pdf: {cause}"):
        prepare([book(tmp_path / "a.pdf", pages)], output_dir=work / "deeper")
    assert not work.exists()


def test_too_many_pages_are_refused_before_any_is_drawn(work, tmp_path, monkeypatch):
    monkeypatch.setattr("scorewright.ingest.preparing.inputs.MAX_PAGES", 3)
    with pytest.raises(InputError, match="4 pages are over the limit of 3; choose some with --pages"):
        prepare([book(tmp_path / "long.pdf", "mmmm")], output_dir=work)
    assert not work.exists()


def test_pending_pages_are_prepared_as_they_are_needed(work, tmp_path):
    with interrupted():
        prepare([book(tmp_path / "a.pdf", "mmm")], output_dir=work)
    workdir = Workdir.open(work)
    workdir.manifest = prepare_pending(workdir.path, workdir.manifest, [workdir.page("2")])
    assert [page.state for page in workdir.pages] == ["pending", "ready", "pending"]
    before = stamps(work)
    result = prepare([work])
    assert (result.pending, result.bars) == ("", 18)
    assert before.items() < stamps(work).items()


def test_an_interrupted_run_resumes_and_keeps_the_users_work(work, tmp_path):
    source = book(tmp_path / "a.pdf", "mmm")
    with interrupted(after_pages=1):
        prepare([source], output_dir=work)
    [done] = [work / page.enhanced for page in Workdir.open(work).pages if page.state == "ready"]
    written = done.stat().st_mtime_ns
    (work / "plan.json").write_text("mine")
    assert prepare([source, WALTZ], output_dir=work).bars == 18 + 24
    assert done.stat().st_mtime_ns == written
    with pytest.raises(UsageError, match=r"holds plan\.json for other pages"):
        prepare([WALTZ], output_dir=work)
    assert (work / "plan.json").read_text() == "mine"


def test_other_pages_replace_the_earlier_only_if_they_are_usable(work, tmp_path):
    prepare([book(tmp_path / "a.pdf", "m")], output_dir=work)
    before = stamps(work)
    with pytest.raises(InputError, match="blank"):
        prepare([book(tmp_path / "b.pdf", "b")], output_dir=work)
    assert stamps(work) == before
    assert prepare([WALTZ], output_dir=work).bars == 24


def test_lost_files_are_made_again(work, tmp_path):
    prepare([book(tmp_path / "a.pdf", "m")], output_dir=work)
    shutil.rmtree(work / "pages")
    assert prepare([work]).bars == 6
    assert stamps(work)


def test_a_folder_of_the_users_is_not_written_over(work):
    (work / "pages").mkdir(parents=True)
    with pytest.raises(UsageError, match="choose another output folder"):
        prepare([WALTZ], output_dir=work)


def test_the_password_is_never_stored(work, tmp_path):
    locked = book(tmp_path / "a.pdf", "mm", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame", owner_pw="o")
    with interrupted():
        prepare([locked], output_dir=work, password="sesame")
    OnDemandPiece(Workdir.open(work)).prepare_pages([1])
    # As in a new process.
    _passwords.clear()
    with pytest.raises(InputError, match="needs the password"):
        prepare([work])
    assert prepare([work], password="sesame").bars == 12
    assert not [path for path in work.rglob("*") if path.is_file() and b"sesame" in path.read_bytes()]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data.update(version=99), "from a newer Scorewright"),
        (lambda data: data["pages"][0].update(enhanced="../other.png"), "outside the working directory"),
        (lambda data: data.pop("pages"), "is damaged"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(work, spoil, cause):
    with interrupted():
        prepare([WALTZ], output_dir=work)
    data = json.loads((work / "manifest.json").read_text())
    spoil(data)
    (work / "manifest.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match=cause):
        prepare([work])


def test_the_user_can_overrule_which_way_up_a_page_is(work, tmp_path):
    def images():
        workdir = Workdir.open(work)
        return [workdir.image(page) for page in workdir.pages]

    prepare([scan_pdf(tmp_path / "a.pdf", [waltz()] * 2)], output_dir=work)
    upright = images()[0]
    for turn in ("2", "2", None):
        prepare([work], turn=turn)
        assert np.array_equal(images(), [upright, np.rot90(upright, 2)])
    prepare([work], turn="none")
    assert np.array_equal(images(), [upright, upright])


def test_a_page_given_twice_is_pointed_out(work, tmp_path):
    files = [save(tmp_path / name, first_system()) for name in ("IMG_1.jpg", "IMG_1.png", "copy.png")]
    alike, same = prepare(files, output_dir=work).notes
    assert "IMG_1.png and IMG_1.jpg" in alike
    assert "copy.png is the same file as IMG_1.png" in same
