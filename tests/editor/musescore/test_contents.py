import numpy as np
import pymupdf
import pytest
import soundfile
from PIL import Image
from support.serenade import SAVED_BY_4

from scorewright.core.storage.archive import read_archive
from scorewright.editor.musescore.contents import FaultyOutputError, content_of

EMPTY_MIDI = b"MThd\0\0\0\6\0\1\0\1\1\xe0MTrk\0\0\0\4\0\xff\x2f\0"


def blank_pdf(path):
    with pymupdf.open() as document:
        document.new_page().insert_text((50, 50), "Title")
        document.new_page()
        document.save(path)


BLANK = {
    ".pdf": (blank_pdf, "is blank on page 2"),
    ".png": (lambda path: Image.new("RGBA", (300, 300)).save(path), "is blank"),
    ".svg": (lambda path: path.write_text("<svg><title>a</title></svg>"), "is blank"),
    ".mid": (lambda path: path.write_bytes(EMPTY_MIDI), "plays no note"),
    ".flac": (lambda path: soundfile.write(path, np.zeros(8000), 8000), "has no music in it; `listen` says why"),
}


@pytest.mark.parametrize("suffix", BLANK)
def test_a_whole_file_with_nothing_in_it_is_doubted_and_half_of_it_is_damaged(tmp_path, suffix):
    write, doubt = BLANK[suffix]
    write(path := tmp_path / f"a{suffix}")
    assert content_of(path).doubt == doubt
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(FaultyOutputError, match="is damaged"):
        content_of(path)


def test_an_mscx_of_musescore_4_is_said_to_lack_its_style(tmp_path):
    saved = SAVED_BY_4 / "serenade.mscz"
    (tmp_path / "a.mscx").write_bytes(read_archive(saved)["serenade.mscx"])
    assert (content_of(saved).doubt, content_of(tmp_path / "a.mscx").doubt[:15]) == ("", "lacks the style")
