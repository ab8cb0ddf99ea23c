"""Which fonts are taken for music fonts."""

from types import SimpleNamespace

import pytest

from scorewright.omr.pdf.content.fonts import Font
from scorewright.omr.pdf.glyphs.characters import _is_music


@pytest.mark.parametrize(("name", "is_music"), [("MuseJazzText", False), ("PetalumaScript", False), ("F1", True)])
def test_handwritten_letters_that_look_like_dynamics_are_text(name, is_music):
    like_a_dynamic = SimpleNamespace(likeness=SimpleNamespace(music_distance=1.7, letter_distance=2.3))
    assert _is_music(Font(name), [like_a_dynamic] * 3, None, None) == is_music
