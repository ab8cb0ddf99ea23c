import os
import stat
from threading import Event

import pytest

from scorewright.core.progress import Cancelled, cancelled_by
from scorewright.core.storage.files import move_over, replacing, scratch_folder, write_atomically


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def file_with(path, permissions):
    path.write_text("old")
    path.chmod(permissions)
    return path


@pytest.mark.parametrize("permissions", [0o600, 0o640, 0o664, 0o444, 0o755], ids=oct)
def test_a_replaced_file_keeps_its_permissions_and_its_draft_is_private(tmp_path, permissions):
    with replacing(path := file_with(tmp_path / "plan.json", permissions)) as temporary:
        temporary.write_text("new")
        assert mode(temporary) == 0o600
    assert (path.read_text(), mode(path)) == ("new", permissions)


def test_a_new_file_has_the_usual_permissions(tmp_path):
    (usual := tmp_path / "usual").touch()
    write_atomically(tmp_path / "new", "text")
    assert mode(tmp_path / "new") == mode(usual)


@pytest.mark.parametrize(
    ("original", "earlier", "expected"),
    [(0o600, None, 0o600), (0o444, None, 0o644), (0o600, 0o644, 0o600), (0o644, 0o600, 0o600)],
)
def test_a_copy_is_open_to_nobody_who_cannot_open_the_original(tmp_path, original, earlier, expected):
    copy = file_with(tmp_path / "copy", earlier) if earlier else tmp_path / "copy"
    write_atomically(copy, "new", like=file_with(tmp_path / "original", original))
    assert mode(copy) == expected


def test_a_file_that_another_program_made_takes_the_old_ones_permissions_and_group(tmp_path):
    path = file_with(tmp_path / "song.pdf", 0o640)
    group = 4321 if os.geteuid() == 0 else max(os.getgroups(), default=os.getegid())
    os.chown(path, -1, group)
    move_over(file_with(tmp_path / "draft.pdf", 0o666), path)
    assert (mode(path), path.stat().st_gid) == (0o640, group)


def test_nothing_lasts_of_a_write_that_is_cancelled_midway(tmp_path):
    path, cancel = file_with(tmp_path / "plan.json", 0o644), Event()

    def write():
        with cancelled_by(cancel), replacing(path) as temporary:
            temporary.write_text("new")
            cancel.set()

    with pytest.raises(Cancelled):
        write()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("platform", "is_owner_only"), [("linux", True), ("win32", False)])
def test_a_scratch_folder_is_owner_only_except_where_its_files_would_stay_so(
    tmp_path, monkeypatch, platform, is_owner_only
):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        with scratch_folder(tmp_path) as folder:
            (folder / "left behind").touch()
            mode = folder.stat().st_mode & 0o777
    assert (mode == 0o700, list(tmp_path.iterdir())) == (is_owner_only, [])
