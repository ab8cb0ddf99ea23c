import os
from pathlib import Path

import pytest

from scorewright.core.errors import InputError
from scorewright.ingest.sources.files import file_type, list_inputs, natural_order
from scorewright.ingest.sources.limits import MAX_FILE_BYTES


def test_names_sort_as_people_count():
    names = ["p1.png", "P2.png", "p10.png", "scan.png", "scan (2).png", "scan (11).png", "vol2-9.png", "vol10-1.png"]
    assert [path.name for path in sorted(map(Path, reversed(names)), key=natural_order)] == names


def test_a_folder_gives_its_pages_and_names_the_rest(tmp_path):
    for name in ("10.JPG", "9.tif", "notes.txt", "._9.tif", ".DS_Store"):
        (tmp_path / name).touch()
    files, ignored = list_inputs([tmp_path])
    assert [path.name for path in files] == ["9.tif", "10.JPG"]
    assert [path.name for path in ignored] == ["notes.txt"]


def test_files_keep_the_order_given(tmp_path):
    paths = [tmp_path / "b.png", tmp_path / "a.png"]
    for path in paths:
        path.touch()
    assert list_inputs(paths)[0] == paths


def test_missing_input_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.pdf does not exist"):
        list_inputs([tmp_path / "gone.pdf"])
    with pytest.raises(InputError, match="holds no PDF"):
        list_inputs([tmp_path])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"", "is empty"),
        ("a.pdf", b"<!DOCTYPE html><title>Sign in</title>", "a web page, not a PDF"),
        ("a.pdf", b"PK\x03\x04", "ZIP archive"),
        ("a.mscz", b"PK\x03\x04", "use `import`"),
    ],
)
def test_what_holds_no_pages_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        file_type(tmp_path / name)


def test_an_oversized_file_is_refused_unread(tmp_path):
    path = tmp_path / "huge.pdf"
    path.touch()
    os.truncate(path, MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="over the limit of 2 GB"):
        file_type(path)
