import json

import pytest
from support.other_musicxml import Part, musicxml, write_musicxml
from support.programs import real_musescore, require_musescore_3, stand_in

from scorewright.core.errors import InputError, ProgramError, UsageError
from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.musescore.program import TIMEOUT_VARIABLE, MuseScore


@pytest.fixture
def source(tmp_path):
    return write_musicxml(tmp_path / "Für Elise -1.musicxml", Part(notes=("C4", "E4")))


def faulty(tmp_path, body):
    return MuseScore((str(stand_in(tmp_path / "bin" / "mscore", body)),))


def test_writes_several_formats_in_one_run_and_leaves_nothing_else(source, tmp_path):
    out = tmp_path / "new folder"
    written = real_musescore().convert(source, *[out / name for name in ("é.MSCZ", "a.pdf", "a.midi", "a.png")])
    assert [path.name for path in written] == ["é.MSCZ", "a.pdf", "a.midi", "a-1.png"]
    assert set(out.iterdir()) == set(written)
    assert read_score_xml(written[0]).xpath("//Note/pitch/text()") == ["60", "64"]


def test_the_real_version():
    assert real_musescore().version()[:2] in ("3.", "4.")


@pytest.mark.parametrize(
    "content",
    ["", "not XML", musicxml(Part())[:-40], musicxml(Part()).replace(">whole<", ">half<")],
    ids=["empty", "not XML", "cut short", "type against duration"],
)
def test_broken_input_fails_although_musescore_exits_0(source, tmp_path, content):
    require_musescore_3()
    source.write_text(content)
    with pytest.raises(ProgramError):
        real_musescore().convert(source, tmp_path / "out.mscz")
    assert not (tmp_path / "out.mscz").exists()


FAILURES = {
    "hangs": ("time.sleep(60)", "did not finish within 0.5 s"),
    "crashes": ("out.write_text('half'); os.kill(os.getpid(), 9)", r"MuseScore crashed \(Killed"),
    "fails": (r"os.write(2, b'\xff bad'); sys.exit(7)", "exited with code 7"),
    "writes nothing": ("", "wrote nothing"),
    "writes an empty file": ("out.touch()", "is empty"),
    "writes rubbish": ("out.write_bytes(b'PK rubbish')", "is damaged"),
    "writes no bars": ("out.write_text('<museScore><Score/></museScore>')", "has no bars"),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failing_musescore_gives_one_line_and_keeps_earlier_work(source, tmp_path, monkeypatch, failure):
    body, cause = FAILURES[failure]
    monkeypatch.setenv(TIMEOUT_VARIABLE, "0.5" if failure == "hangs" else "60")
    target = tmp_path / "out" / "score.mscz"
    target.parent.mkdir()
    target.write_text("earlier work")
    with pytest.raises(ProgramError, match=rf"^.+: .*{cause}.*; .+$"):
        faulty(tmp_path, body).convert(source, target)
    assert [(path, path.read_text()) for path in target.parent.iterdir()] == [(target, "earlier work")]


# It does as many jobs as `done` says, each page counting as one, and then ends as `ending` says.
CRASHING = """
    import json, shutil
    jobs = json.load(open(sys.argv[2])) if out is None else [{{"in": sys.argv[-1], "out": str(out)}}]
    steps = []
    for job in jobs:
        path = pathlib.Path(job["out"])
        if path.suffix == ".svg":
            steps += [(path.with_stem(f"{{path.stem}}-{{n}}"), "<svg><path/></svg>") for n in (1, 2)]
        else:
            steps.append((path, pathlib.Path(job["in"]).read_text()))
    for path, text in steps[:{done}]:
        path.write_text(text)
    {ending}
"""
KILLED = "os.kill(os.getpid(), 9)"


@pytest.mark.parametrize("ending", [KILLED, "sys.exit(134)"])
def test_a_crash_after_good_outputs_is_a_success(source, tmp_path, ending):
    musescore = faulty(tmp_path, CRASHING.format(done=None, ending=ending))
    assert musescore.convert(source, tmp_path / "a*.musicxml")[0].read_text() == source.read_text()
    assert [page.name for page in musescore.convert(source, tmp_path / "a.svg")] == ["a-1.svg", "a-2.svg"]


@pytest.mark.parametrize("names", [["a.svg"], ["a.musicxml", "b.musicxml"], ["a.svg", "b.musicxml"]])
def test_a_crash_between_pages_or_files_is_a_failure(source, tmp_path, names):
    musescore = faulty(tmp_path, CRASHING.format(done=1, ending=KILLED))
    with pytest.raises(ProgramError, match="MuseScore crashed"):
        musescore.convert(source, *[tmp_path / "out" / name for name in names])
    assert list((tmp_path / "out").iterdir()) == []


def test_an_output_does_not_excuse_a_failure_that_musescore_reports(source, tmp_path):
    with pytest.raises(ProgramError, match="could not write the output"):
        faulty(tmp_path, CRASHING.format(done=None, ending="sys.exit(1331)")).convert(source, tmp_path / "a.musicxml")


@pytest.mark.parametrize(("suffix", "start"), [(".pdf", b"%PDF-1.4"), (".png", b"\x89PNG"), (".mid", b"MThd")])
def test_a_file_that_stops_halfway_is_damaged(source, tmp_path, suffix, start):
    with pytest.raises(ProgramError, match="is damaged"):
        faulty(tmp_path, f"out.write_bytes({start!r})").convert(source, tmp_path / f"a{suffix}")


def test_no_target_changes_unless_all_were_written(source, tmp_path):
    body = f"import json, shutil; shutil.copy({json.dumps(str(source))}, json.load(open(sys.argv[2]))[0]['out'])"
    with pytest.raises(ProgramError, match=r"b\.pdf: MuseScore wrote nothing"):
        faulty(tmp_path, body).convert(source, *[tmp_path / "a.musicxml", tmp_path / "b.pdf"])
    assert not (tmp_path / "a.musicxml").exists()


def test_pages_are_numbered_without_padding(source, tmp_path):
    body = "for n in range(1, 12): out.with_stem(f'{out.stem}-{n:02}').write_text(f'<svg>{n}</svg>')"
    pages = faulty(tmp_path, body).convert(source, tmp_path / "p.svg")
    assert [(page.name, page.read_text()) for page in pages] == [
        (f"p-{n}.svg", f"<svg>{n}</svg>") for n in range(1, 12)
    ]


@pytest.mark.parametrize(
    ("printed", "version"),
    [("MuseScore3 3.6.2", "3.6.2"), ("MuseScore4 4.5.2", "4.5.2"), ("Qt 6.2.4\nMuseScore Studio 4.6", "4.6")],
)
def test_versions_as_they_are_printed(tmp_path, printed, version):
    assert faulty(tmp_path, f"print({printed!r})").version() == version


def test_another_program_is_not_taken_for_musescore(tmp_path):
    with pytest.raises(ProgramError, match="did not give a MuseScore version"):
        faulty(tmp_path, "print('Python 3.11.7')").version()


def test_wrong_requests_are_refused_before_musescore_starts(source, tmp_path, monkeypatch):
    musescore = MuseScore(("never-started",))
    (tmp_path / "folder.mscz").mkdir()
    for target, cause in (
        (source, "is the input too"),
        (tmp_path / "a.doc", "cannot write this"),
        (tmp_path / "folder.mscz", "is a folder"),
        (source / "a.mscz", "folder cannot be made"),
    ):
        with pytest.raises(UsageError, match=cause):
            musescore.convert(source, target)
    with pytest.raises(InputError, match="cannot be read"):
        musescore.convert(tmp_path / "absent.musicxml", tmp_path / "a.mscz")
    monkeypatch.setenv(TIMEOUT_VARIABLE, "soon")
    with pytest.raises(UsageError, match="number of seconds"):
        musescore.convert(source, tmp_path / "a.mscz")
