import os
import random
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event

import pytest

from scorewright.core.errors import UsageError
from scorewright.core.progress import Cancelled, cancelled_by
from scorewright.editor.edits.editing import edit_score, record_step
from scorewright.editor.edits.gate import (
    ForeignFileError,
    Output,
    claim,
    claim_all,
    is_ours,
    publish,
    staying_ours,
)
from scorewright.editor.edits.undo import redo_steps, undo_steps


def score(title):
    return f'<museScore version="3.01"><Score><metaTag name="workTitle">{title}</metaTag></Score></museScore>'


def visible(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != ".scorewright")


def test_our_own_file_is_replaced_without_a_note(tmp_path):
    path = tmp_path / "new" / "song.pdf"
    claim(path).write("one")
    (output := claim(path)).write("two")
    assert (path.read_text(), output.notes, output.kept, visible(path.parent)) == ("two", [], None, ["song.pdf"])


def test_a_claim_writes_nothing(tmp_path):
    claim(tmp_path / "new" / "song.pdf")
    assert not list(tmp_path.iterdir())


def test_a_refusal_names_the_ways_on_with_quoted_commands(tmp_path):
    claim(path := tmp_path / "my song.mscx").write(score("built"))
    path.write_text(score("mended"))
    with pytest.raises(ForeignFileError, match="has been changed since") as refusal:
        claim(path)
    for way in ("another output", "--force", *(f"pipeline {verb} '{path}'" for verb in ("verify", "review", "write"))):
        assert way in str(refusal.value)


def test_one_refusal_lists_every_file_in_the_way(tmp_path):
    paths = [tmp_path / f"{name}.pdf" for name in "abc"]
    for path in paths[1:]:
        path.write_text("theirs")
    with pytest.raises(ForeignFileError) as refusal:
        claim_all(paths)
    assert refusal.value.paths == tuple(paths[1:])
    assert "c.pdf" in refusal.value.details[0]


def test_our_editors_change_is_a_persons_work(tmp_path):
    claim(path := tmp_path / "song.mscx").write(score("built"))
    with edit_score(path, "retitle") as file:
        file.root.find("Score/metaTag").text = "edited"
    assert not is_ours(path)
    undo_steps(path)
    assert is_ours(path)


def test_a_save_during_the_long_work_stops_every_output(tmp_path):
    first, second = claim_all([tmp_path / "a.pdf", tmp_path / "b.pdf"])
    with first.drafting() as one, second.drafting() as two:
        one.write_text("ours")
        two.write_text("ours")
        second.path.write_text("theirs")
        with pytest.raises(ForeignFileError):
            publish([(one, first), (two, second)])
    assert (visible(tmp_path), second.path.read_text()) == (["b.pdf"], "theirs")


def test_a_cancelled_call_writes_nothing(tmp_path):
    with cancelled_by(cancel := Event()), (output := claim(tmp_path / "a.pdf")).drafting() as draft:
        draft.write_text("ours")
        cancel.set()
        with pytest.raises(Cancelled):
            publish([(draft, output)])
    assert not list(tmp_path.iterdir())


def test_force_keeps_every_file_that_it_replaces(tmp_path):
    path, kept = tmp_path / "song.pdf", []
    for text in ("first", "second"):
        path.write_text(text)
        (output := claim(path, force=True)).write("ours")
        assert str(output.kept) in output.notes[0]
        kept.append(output.kept)
    assert [file.read_text() for file in (*kept, path)] == ["first", "second", "ours"]


@pytest.mark.parametrize("suffix", [".mscx", ".musicxml"])
def test_undo_brings_back_a_forced_score_even_after_a_rebuild(tmp_path, suffix):
    (path := tmp_path / f"song{suffix}").write_text(score("theirs"))
    (output := claim(path, force=True)).write(score("built"))
    assert output.kept.read_text() == score("theirs")
    claim(path).write(score("built again"))
    undo_steps(path, 2)
    assert path.read_text() == score("theirs")
    assert not is_ours(path)
    redo_steps(path, 2)
    assert path.read_text() == score("built again")
    assert is_ours(path)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_never_replaced_under_another_name(tmp_path, link):
    claim(source := tmp_path / "song.pdf").write("pages")
    link(source, other := tmp_path / "other.pdf")
    for path in (source, other, tmp_path / "missing" / ".." / "song.pdf"):
        with pytest.raises(UsageError, match="is the input too"):
            claim(path, force=True, inputs=[source])


def test_a_link_stays_a_link(tmp_path):
    claim(real := tmp_path / "shelf" / "song.pdf").write("one")
    (link := tmp_path / "link.pdf").symlink_to(real)
    claim(link).write("two")
    assert link.is_symlink()
    assert real.read_text() == "two"
    assert is_ours(real)


def test_what_is_no_file_is_refused_even_with_force(tmp_path):
    os.mkfifo(tmp_path / "pipe.pdf")
    (tmp_path / "loop.pdf").symlink_to("loop.pdf")
    (tmp_path / "folder.pdf").mkdir()
    (tmp_path / "file").write_text("theirs")
    (tmp_path / "folder.pdf" / ".scorewright").touch()
    for name in ("pipe.pdf", "loop.pdf", "folder.pdf", "file/song.pdf", "folder.pdf/song.pdf"):
        with pytest.raises(UsageError):
            claim(tmp_path / name, force=True)


def test_the_same_bytes_and_an_empty_file_are_no_loss(tmp_path):
    (same := tmp_path / "same.json").write_text("{}")
    (empty := tmp_path / "empty.json").touch()
    for output in (Output(same), Output(empty)):
        output.write("{}")
        assert not output.notes
    same.write_text("[]")
    with pytest.raises(ForeignFileError):
        Output(same).write("{}")


def test_an_older_record_vouches_until_the_ledger_knows_better(tmp_path):
    (path := tmp_path / "song.pdf").write_text("old")
    claim(path, vouch=lambda file: file.read_text() == "old").write("new")
    path.write_text("theirs")
    assert not is_ours(path, lambda file: True)


def test_the_ledger_moves_with_its_folder_and_a_damaged_one_vouches_for_nothing(tmp_path):
    claim(tmp_path / "here" / "song.pdf").write("ours")
    moved = Path(shutil.move(tmp_path / "here", tmp_path / "there"))
    assert is_ours(moved / "song.pdf")
    (record,) = moved.rglob("*.json")
    assert str(tmp_path) not in record.read_text()
    for damage in ("", "[]", '{"version": 1, "digests": 7}'):
        record.write_text(damage)
        assert not is_ours(moved / "song.pdf")


def test_writers_at_once_leave_every_file_ours(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: claim(tmp_path / f"{n % 2}.pdf").write(str(n)), range(24)))
    assert all(is_ours(tmp_path / f"{n}.pdf") for n in range(2))


@pytest.mark.parametrize("name", ["song.mscx", "song.pdf"])
def test_a_private_file_and_its_copies_stay_private(tmp_path, name):
    (path := tmp_path / name).write_text(score("theirs"))
    path.chmod(0o600)
    claim(path, force=True).write(score("ours"))
    files = [file for file in tmp_path.rglob("*") if file.is_file() and file.stat().st_size]
    assert len(files) >= 3
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}


@pytest.mark.parametrize("name", ["song.mscx", "song.pdf"])
def test_no_order_of_saves_and_writes_loses_a_persons_file(tmp_path, name):
    dice, path, theirs = random.Random(7), tmp_path / name, None
    for turn in range(60):
        if dice.random() < 0.3:
            path.write_text(theirs := score(f"theirs {turn}"))
        elif theirs and dice.random() < 0.5:
            with pytest.raises(ForeignFileError):
                claim(path)
            assert path.read_text() == theirs
        else:
            (output := claim(path, force=bool(theirs))).write(score(turn))
            assert (output.kept and output.kept.read_text()) == theirs
            theirs = None


@pytest.mark.parametrize("is_mended", [False, True])
def test_an_edit_that_a_rebuild_would_make_too_changes_no_ownership(tmp_path, is_mended):
    claim(path := tmp_path / "song.mscx").write(score("built"))
    if is_mended:
        path.write_text(score("mended"))
    with staying_ours(path), edit_score(path, "clear a doubt") as file:
        file.root.find("Score/metaTag").text = "cleared"
    assert is_ours(path) != is_mended
    undo_steps(path)
    assert is_ours(path) != is_mended


def test_an_edit_makes_private_the_history_of_a_score_that_has_become_so(tmp_path):
    (path := tmp_path / "song.mscx").write_text(score("theirs"))
    for title, permissions in (("one", 0o644), ("two", 0o600)):
        path.chmod(permissions)
        with edit_score(path, "retitle") as file:
            file.root.find("Score/metaTag").text = title
    files = [path, *(tmp_path / ".scorewright" / "history" / path.name).iterdir()]
    assert [stat.S_IMODE(file.stat().st_mode) for file in files] == [0o600] * 5


def test_what_was_edited_before_a_cancellation_can_be_undone(tmp_path):
    (path := tmp_path / "song.mscx").write_text(score("theirs"))
    with suppress(Cancelled), cancelled_by(cancel := Event()), record_step(path, "two edits"):
        for title in ("one", "two"):
            with edit_score(path, "retitle") as file:
                file.root.find("Score/metaTag").text = title
            cancel.set()
    assert ">one<" in path.read_text()
    undo_steps(path)
    assert path.read_text() == score("theirs")
