import json
from functools import partial
from pathlib import Path

import pymupdf
import pytest
from lxml import etree
from support.audiveris import numbered_pages, stand_in_for
from support.mcp_client import converse
from support.page_files import book, first_system, save, scan_pdf, waltz
from support.pdf_variants import turned_and_cropped, with_outlines
from support.plans import musicxml, notes
from support.programs import real_musescore, uninstall_musescore

from scorewright.core.errors import InputError, UsageError
from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.mscx.document import read_mscz
from scorewright.pipeline import api

DEMO = Path(__file__).parents[3] / "demos" / "first_score"
PAGE = DEMO / "lamplight.pdf"
PRINTED = musicxml(json.loads((DEMO / "plan.json").read_text()))


def syllables(root):
    return [text.text for text in root.iterfind(".//lyric/text")]


def test_an_exported_page_is_read_exactly_and_a_changed_draft_is_kept(tmp_path):
    target = tmp_path / "song.musicxml"

    first = api.transcribe([PAGE], output_path=target)

    assert (first.status, first.scanned, first.workdir) == ("pass", "", tmp_path / "song-work")
    assert (notes(etree.parse(target)), syllables(etree.parse(target))) == (notes(PRINTED), syllables(PRINTED))
    api.patch(first.workdir, {"title": "Mine"})
    with pytest.raises(UsageError, match="has been worked on"):
        api.draft([first.workdir])
    assert api.transcribe([PAGE], output_path=target).workdir == tmp_path / "song-work-2"
    assert json.loads((first.workdir / "plan.json").read_text())["title"] == "Mine"


@pytest.mark.parametrize(
    "rewritten",
    [
        with_outlines,
        partial(turned_and_cropped, degrees=90),
        partial(turned_and_cropped, degrees=270, viewer_turns=False),
    ],
    ids=["outlines", "rotated", "sideways"],
)
def test_an_export_is_read_exactly_however_it_lies_and_is_drawn(tmp_path, rewritten):
    rewritten(PAGE).save(tmp_path / "song.pdf")

    result = api.transcribe([tmp_path / "song.pdf"], output_path=tmp_path / "song.musicxml")

    assert (result.scanned, result.doubtful_bars) == ("", "")
    assert notes(etree.parse(result.output_path)) == notes(PRINTED)


def test_a_picture_gives_its_notes_and_words_and_asks_to_be_proofread(tmp_path):
    pymupdf.open(PAGE)[0].get_pixmap(dpi=220, colorspace=pymupdf.csGRAY).save(tmp_path / "song.png")

    result = api.transcribe([tmp_path / "song.png"], output_path=tmp_path / "song.musicxml")

    read = etree.parse(result.output_path)
    assert (result.status, result.scanned, result.bars, result.assumed_instruments) == ("needs_review", "1", 9, {})
    assert len(set(notes(read)) & set(notes(PRINTED))) >= 0.85 * len(notes(PRINTED))
    assert len(set(syllables(read)) & set(syllables(PRINTED))) >= 0.85 * len(set(syllables(PRINTED)))
    assert json.loads((result.workdir / "plan.json").read_text())["title"] == "Lamplight"


def test_each_page_of_a_mixed_pdf_is_read_in_its_own_way(tmp_path):
    second_system = waltz()[round(0.28 * len(waltz())) : round(0.44 * len(waltz()))]
    mixed = pymupdf.open(book(tmp_path / "drawn.pdf", "tm"))
    mixed.insert_pdf(pymupdf.open(scan_pdf(tmp_path / "scan.pdf", [second_system])))
    mixed.save(tmp_path / "mixed.pdf")

    prepared = api.prepare([tmp_path / "mixed.pdf"], output_dir=tmp_path / "work")
    drafted = api.draft([prepared.workdir])

    assert (prepared.draftable, "`draft`" in prepared.next) == ("2", True)
    assert (drafted.bars, drafted.scanned, drafted.unread, list(drafted.skipped)) == (12, "3", {}, ["1"])
    assert "bars 7-12: unchecked: only the reader that drafted it has seen this scan" in drafted.text()


def test_a_page_that_cannot_be_read_keeps_its_bars_and_is_named(tmp_path):
    pages = [book(tmp_path / "drawn.pdf", "m"), save(tmp_path / "scan.png", first_system())]
    work = api.prepare(pages, output_dir=tmp_path / "work").workdir
    (work / "pages" / "0002.png").write_bytes(b"no picture")

    drafted = api.draft([work])

    assert (drafted.status, drafted.bars, drafted.remaining) == ("needs_review", 12, "7-12")
    assert "missing or damaged" in drafted.unread["2"]


def test_a_refused_input_leaves_nothing_and_no_score_is_replaced_unasked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="no music found"):
        api.transcribe([book(tmp_path / "preface.pdf", "t")])
    assert [path.name for path in tmp_path.iterdir()] == ["preface.pdf"]
    (tmp_path / "lamplight.mscz").write_text("the user's own")
    with pytest.raises(UsageError, match="exists"):
        api.transcribe([PAGE])


def test_an_agent_gets_drafts_from_both_engines_and_settles_their_doubts(tmp_path):
    real_musescore()
    audiveris, calls = stand_in_for(tmp_path, [{"beats": 3, "parts": [{"bars": ["C5:3", "C5:2", *["C5:3"] * 4]}]}])
    scan, work = str(numbered_pages(tmp_path / "scan.pdf", 1)), str(tmp_path / "scan-work")
    steps = [
        ("score_transcribe", {"input_path": str(PAGE), "output_dir": str(tmp_path / "work"), "mode": "auto"}),
        ("omr_run", {"input_path": scan, "output_dir": work, "executable": audiveris}),
        ("score_transcribe", {"input_path": work, "mode": "omr", "audiveris": audiveris}),
        ("review_create", {"score_path": work}),
        ("review_apply", {"score_path": work, "decisions": {"accept": "1-6"}}),
    ]

    async def conversation(client):
        return [await client.call_tool(*step) for step in steps]

    auto, drafted, built, shown, decided = converse(conversation)

    assert len(read_score_xml(Path(auto.structured_content["output_path"])).findall(".//Note")) == 84
    assert [each["bar"] for each in drafted.structured_content["findings"] if each["kind"] == "doubt"] == [2]
    assert len(read_score_xml(Path(built.structured_content["output_path"])).findall(".//Note")) == 6
    assert len(calls()) == 1
    assert "image" in [block.type for block in shown.content]
    assert decided.structured_content.get("doubtful_bars", "") == ""


def test_without_musescore_the_mscz_is_written_and_finds_its_pages(tmp_path, monkeypatch):
    uninstall_musescore(monkeypatch)
    result = api.transcribe([PAGE], output_path=tmp_path / "song.mscz")
    assert (result.status, read_mscz(result.output_path).note_count) == ("pass", len(notes(PRINTED)))
    for said in (result.text(), api.verify(result.output_path).text()):
        assert "was not opened in MuseScore" in said
