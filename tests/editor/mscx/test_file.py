import zipfile

import pytest

from scorewright.core.errors import InputError, UsageError
from scorewright.core.storage.archive import read_archive, read_score_xml
from scorewright.editor.edits.editing import edit_score
from scorewright.editor.mscx.elements.finish import set_meta_tag
from scorewright.editor.mscx.file import load_file

SCORE = '<museScore version="4.20"><Score><metaTag name="composer">Anon.</metaTag><Part/></Score></museScore>'


@pytest.fixture
def mscz(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.mscz", "w") as file:
        file.writestr("a.mscx", SCORE)
        file.writestr("Thumbnails/thumbnail.png", b"picture")
    return tmp_path / "a.mscz"


def test_an_edit_keeps_the_other_members_the_mode_and_a_link(mscz):
    mscz.chmod(0o640)
    link = mscz.with_name("link.mscz")
    link.symlink_to(mscz)
    with edit_score(link, "tags") as file:
        set_meta_tag(file.root, "composer", "Clara <Wieck> & Robert")
        set_meta_tag(file.root, "id", "1")
    tags = [(tag.get("name"), tag.text) for tag in read_score_xml(mscz).iter("metaTag")]
    assert tags == [("composer", "Clara <Wieck> & Robert"), ("id", "1")]
    assert read_archive(mscz)["Thumbnails/thumbnail.png"] == b"picture"
    assert (mscz.stat().st_mode & 0o777, link.is_symlink()) == (0o640, True)


def test_a_plain_mscx_stays_plain(tmp_path):
    path = tmp_path / "a.mscx"
    path.write_text(SCORE)
    with edit_score(path, "tags") as file:
        set_meta_tag(file.root, "id", "1")
    assert '<metaTag name="id">1</metaTag>' in path.read_text()


def test_a_failed_edit_changes_nothing(mscz):
    before = mscz.read_bytes()
    with pytest.raises(UsageError, match="control character"), edit_score(mscz, "tags") as file:
        set_meta_tag(file.root, "composer", "\x00")
    assert (mscz.read_bytes(), list(mscz.parent.glob("[!.]*"))) == (before, [mscz])


@pytest.mark.parametrize(
    ("content", "cause"),
    [("<score-partwise/>", "not a MuseScore file"), (SCORE.replace("4.20", "2.06"), "is from MuseScore 2")],
)
def test_other_formats_are_refused(tmp_path, content, cause):
    path = tmp_path / "a.mscx"
    path.write_text(content)
    with pytest.raises(InputError, match=cause):
        load_file(path)
