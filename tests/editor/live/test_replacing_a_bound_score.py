import stat

import pytest
from support.editors import person_enters

from scorewright.editor.edits.gate import ForeignFileError, claim
from scorewright.editor.edits.undo import undo_steps
from scorewright.editor.live.opening import close_score, open_score
from scorewright.editor.live.session import session_for
from scorewright.editor.mscx.document import read_mscz
from scorewright.pipeline.operations.edit import score_edit


def test_unsaved_work_is_seen_and_kept_and_the_editor_shows_the_new_score(pristine, own_state, tmp_path):
    (longer := tmp_path / "longer.mscz").write_bytes(pristine)
    score_edit(longer, [{"op": "append_bars", "count": 2}])
    claim(path := tmp_path / "duet.mscz").write(pristine)
    path.chmod(0o600)
    notes = read_mscz(path).note_count
    open_score(path, headless=True)
    try:
        unforced = claim(path)
        person_enters(path, 72, 4)
        with pytest.raises(ForeignFileError, match="has been changed since"):
            unforced.write(longer.read_bytes())
        person_enters(path, 74, 5)
        claim(path, force=True).write(longer.read_bytes())
        with session_for(path) as session:
            assert session.plugin.request("getCapabilities")["score"]["numMeasures"] == 8
        undo_steps(path)
    finally:
        close_score(path)
    assert read_mscz(path).note_count == notes + 2
    copies = [file for file in tmp_path.rglob("*") if "duet" in str(file.relative_to(tmp_path)) and file.is_file()]
    assert {stat.S_IMODE(file.stat().st_mode) for file in copies} == {0o600}
