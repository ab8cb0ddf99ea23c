"""Against a stand-in: Audiveris itself is not run."""

import json
import zipfile

import numpy as np
import pytest
from PIL import Image
from support.audiveris import numbered_pages, stand_in_for
from support.programs import corruption, real_musescore

from scorewright.core.errors import ProgramError
from scorewright.ingest.numbered.numbering import read_piece
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.audiveris import feed, run
from scorewright.pipeline import api

SIX_BARS = ["C5:3"] * 6


def page(upper=SIX_BARS, lower=None, **facts):
    return {"parts": [{"bars": upper}, {"bars": lower or ["C3:3"] * len(upper), "clef": "F4"}], **facts}


def own_findings(drafted):
    """The stand-in's music is not the page's, so the proofreader's findings are left aside."""
    return [each.message for each in drafted.findings if each.source != "proofreader"]


class Job:
    def __init__(self, folder, pages):
        self.command, self.calls = stand_in_for(folder, pages)
        self.source, self.work = numbered_pages(folder / "song.pdf", len(pages)), folder / "work"

    def draft(self, **options):
        return api.draft([self.source], output_dir=self.work, engine="audiveris", audiveris=self.command, **options)

    @property
    def plan(self):
        return json.loads((self.work / "plan.json").read_text())

    @property
    def runs(self):
        return [call["pages"] for call in self.calls()]


def test_pages_are_read_together_once_and_lose_what_audiveris_invents(tmp_path):
    job = Job(tmp_path, [page(beats=3), page()])
    drafted = job.draft()
    assert (drafted.bars, drafted.unread, own_findings(drafted)) == (12, {}, [])
    assert drafted.assumed_instruments == {"violin": "violin", "cello": "cello"}
    assert set(job.plan) == {"format", "version", "parts", "bars"}
    assert job.plan["bars"][0] == {"bar": 1, "time": "3/4", "violin": "C5/2.", "cello": "C3/2."}
    assert job.draft(instruments="flute, bassoon").staves == {
        "violin": "flute, treble clef",
        "cello": "bassoon, bass clef",
    }
    assert job.calls() == [
        {"pages": [1, 2], "constants": ["org.audiveris.omr.sheet.ProcessingSwitches.indentations=false"]}
    ]


def test_a_page_whose_bars_cannot_be_placed_still_asks_to_be_proofread(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_book_in", lambda folder: None)
    drafted = Job(tmp_path, [page(beats=3)]).draft(instruments="flute, bassoon")
    assert (drafted.bars, drafted.status, drafted.scanned) == (6, "needs_review", "1")


def test_a_failed_page_keeps_its_bars_and_the_score_is_still_built(tmp_path):
    real_musescore()
    job = Job(tmp_path, [page(beats=3, key=2), "fails", page(["F5:3"] * 6), page()])
    score = tmp_path / "song.mscz"
    done = api.transcribe([job.source], output_path=score, workdir=job.work, engine="audiveris", audiveris=job.command)
    assert job.runs == [[1, 2, 3, 4], [1], [2], [3, 4]]
    assert (done.status, done.bars, done.remaining, done.note_count) == ("needs_review", 24, "7-12", 36)
    assert "Page 2: was not read: Audiveris exited with code 1" in done.text()
    assert job.plan["bars"][6] == {"bar": 13, "key": 0, "violin": "F5/2.", "cello": "C3/2."}
    assert corruption(score) is None


@pytest.mark.parametrize(
    ("trouble", "cause"), [("invalid", "found no music"), ("unexported", "nothing usable"), ("hangs", "within 1.5 s")]
)
def test_other_failures_cost_one_page_and_start_no_movement(tmp_path, trouble, cause):
    job = Job(tmp_path, [page(beats=3), trouble, page()])
    drafted = job.draft(page_timeout=1.5 if trouble == "hangs" else 60)
    assert (list(drafted.unread), drafted.remaining) == (["2"], "7-12")
    assert cause in drafted.unread["2"]
    assert not any("movement" in bar for bar in job.plan["bars"])


def test_when_no_page_is_read_there_is_no_plan(tmp_path):
    job = Job(tmp_path, ["fails"])
    with pytest.raises(ProgramError, match=r"song\.pdf: no page could be read") as raised:
        job.draft()
    assert "output.log" in raised.value.details[0]
    assert not (job.work / "plan.json").exists()


def test_a_true_movement_follows_a_final_barline(tmp_path):
    job = Job(tmp_path, [page(beats=3, final=True), page(["C5:2"] * 6, ["C3:2"] * 6, beats=2)])
    job.draft()
    assert [bar["bar"] for bar in job.plan["bars"] if "movement" in bar] == [7]


def test_printed_names_give_instruments_and_follow_their_parts(tmp_path):
    names = ["Flöte", "Clarinet in Bb", "Violoncello"]
    parts = [{"name": name, "bars": [f"{step}4:3"] * 6} for name, step in zip(names, "GED", strict=True)]
    job = Job(tmp_path, [{"beats": 3, "parts": parts[1:]}, "invalid", {"parts": parts}])
    drafted = job.draft()
    assert [(part["instrument"], "transpose" in part) for part in job.plan["parts"]] == [
        ("flute", False),
        ("clarinet in Bb", False),
        ("cello", False),
    ]
    first = job.plan["bars"][0]
    assert (first["clarinet_in_bb"], first["violoncello"], "flöte" in first) == ("E4/2.", "D4/2.", False)
    assert (drafted.assumed_instruments, {each.bar for each in drafted.findings if each.kind == "doubt"}) == ({}, {1})


def test_bars_that_do_not_add_up_or_have_weak_symbols_are_doubted(tmp_path):
    upper = ["C5:3", "C5:2", "C5:2 D5:1 E5:1", "C5:3", "C5:3", "C5:3"]
    job = Job(tmp_path, [page(upper, beats=3, heads=[(5, 2, 0.55), (6, 1, 0.9)])])
    drafted = job.draft()
    assert own_findings(drafted) == [
        "bar 2, violin: 2 beats in a bar of 3",
        "bar 3, violin: 4 beats in a bar of 3; left out: a quarter E",
        "bar 5, cello: Audiveris is unsure of one notehead",
    ]
    assert not any("length" in bar for bar in job.plan["bars"])


def test_a_missed_metre_cuts_no_note(tmp_path):
    job = Job(tmp_path, [page(beats=2)])
    assert {each.bar for each in job.draft().findings if each.kind == "doubt"} == set(range(1, 7))
    assert {bar["violin"] for bar in job.plan["bars"]} == {"C5/2."}


def test_a_missed_barline_is_doubted_and_the_views_follow_the_draft(tmp_path):
    job = Job(tmp_path, [page(SIX_BARS[:5], beats=3), page()])
    for _ in range(2):
        drafted = job.draft()
        assert [each.bar_count for each in read_piece(job.work).pages] == [5, 6]
        assert own_findings(drafted) == [
            "bar 1, violin: page 1 was read as 5 bars in 1 system, and seems to have 6 bars in 1 system"
        ]


def test_a_large_page_is_brought_within_the_limit(tmp_path, monkeypatch):
    workdir = Workdir.open(
        api.prepare([numbered_pages(tmp_path / "song.pdf", 1)], output_dir=tmp_path / "work").workdir
    )
    [page] = read_piece(workdir.path).pages
    monkeypatch.setattr(feed, "MAX_PIXELS", 1_000_000)
    feed.write_book(workdir, [page], tmp_path / "book.tif")
    assert 990_000 < np.array(Image.open(tmp_path / "book.tif")).size <= 1_000_000
    assert feed.obstacle(page) is None
    monkeypatch.setattr(feed, "MAX_PIXELS", 500_000)
    assert "too small" in feed.obstacle(page)


def test_what_audiveris_leaves_is_as_private_as_the_pages_and_names_no_folder(tmp_path):
    (folder := tmp_path / "Anna & Ben").mkdir()
    job = Job(folder, [page(beats=3), "fails"])
    job.source.chmod(0o600)
    job.draft()
    texts = [path.read_text() for pattern in ("*.log", "*.json") for path in job.work.rglob(pattern)]
    texts += [zipfile.ZipFile(path).read("book.xml").decode() for path in job.work.rglob("*.omr")]
    assert sum("pages.tif" in text for text in texts) == 6
    assert not any("Anna" in text for text in texts)
    assert (job.work / "audiveris").stat().st_mode & 0o077 == 0
