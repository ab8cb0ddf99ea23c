import cv2
import numpy as np
import pytest
from PIL import Image
from support.plans import compiled, saved
from support.proofreading import SONG, changed, reordered

from scorewright.core.errors import UsageError
from scorewright.ingest.views import allowance
from scorewright.pipeline.api import verify, view
from scorewright.pipeline.proofreading.engraving import engrave


def ringed_ink(picture):
    """For each red ring from the top down, the share of ink at its middle."""
    pixels = np.asarray(Image.open(picture.path).convert("RGB")).astype(int)
    red = ((pixels[..., 0] > 200) & (pixels[..., 1] < 40)).astype(np.uint8)
    middles = sorted((round(y), round(x)) for x, y in cv2.connectedComponentsWithStats(red)[3][1:])
    return [float((pixels[y - 4 : y + 5, x - 4 : x + 5].max(axis=2) < 90).mean()) for y, x in middles]


def test_each_finding_is_pictured_with_its_heads_ringed(work):
    wrong, lacking = view(work, compare=True).pictures
    for picture, finding in zip((wrong, lacking), verify(work).findings, strict=True):
        assert f"{finding.id} {finding.message}" in picture.caption
        width, height = Image.open(picture.path).size
        assert max(width, height) <= 1568
        assert width * height <= 1_100_000
    assert ringed_ink(wrong) == [1, 1]
    assert len(ringed_ink(lacking)) == 1


def test_any_bars_can_be_compared_with_any_plan(work, tmp_path):
    right = saved(tmp_path, SONG)
    pictures = view(work, compare=True, plan=right, bars="4-5", staves="flute").pictures
    assert [picture.caption for picture in pictures] == [
        f"Bar {bar}, fl: no finding; words and extra marks are unchecked." for bar in (4, 5)
    ]
    assert ringed_ink(pictures[0]) == []
    assert "No finding is open" in view(work, compare=True, plan=right).note
    [doubled] = view(work, compare=True, plan=saved(tmp_path, reordered(SONG, [1, 2, 2, *range(3, 9)]))).pictures
    assert "only the plan is shown" in doubled.caption
    for options in ({"page": 1}, {"bars": 9}, {"skip": 2}):
        with pytest.raises(UsageError):
            view(work, compare=True, **options)


def test_the_plans_own_doubts_and_warnings_are_named_and_not_pictured(work, tmp_path):
    plan = saved(tmp_path, changed(SONG, {2: {"doubt": "faint"}, 8: {"repeat": "start"}}))
    verified = verify(work, plan=plan)
    assert ({each.kind for each in verified.findings}, "--compare" in verified.text()) == ({"doubt", "plan"}, False)
    result = view(work, compare=True, plan=plan)
    assert (result.pictures, "warnings of its own in bars 2,8;" in result.note) == ([], True)
    assert "faint" in view(work, compare=True, plan=plan, bars=2).pictures[0].caption


def test_only_a_host_gets_its_comparisons_a_few_at_a_time(work, monkeypatch):
    monkeypatch.setattr(allowance, "ATTACHED", allowance.Allowance(2, 690_000))
    everything = view(work, compare=True, bars="1-8")
    with allowance.attaching_pictures():
        some = view(work, compare=True, bars="1-8")
    assert (len(everything.pictures) > 2, "skip" in everything.note) == (True, False)
    assert (some.pictures, "`skip` 2" in some.note) == (everything.pictures[:2], True)


def test_an_excerpt_keeps_the_clef_and_the_octave_line_in_force():
    bars = [{"bar": 1, "time": "2/4", "s": "!clef:bass D3/2!8vb"}, *({"bar": n, "s": "D3/4 F3"} for n in range(2, 6))]
    document = {
        "parts": [{"id": "s", "instrument": "piano", "clefs": ["treble"]}],
        "bars": [*bars, {"bar": 6, "s": "D3/2!8-end"}],
    }
    score = compiled(document).score
    line = engrave(score, range(5, 6), score.parts, 30)
    [[first, second]] = score.bars[4].staves[0].voices
    heights = [line.bars[5].y - line.heads[event.notes[0]].y for event in (first, second)]
    assert (list(line.bars), heights) == ([5], pytest.approx([0, 1], abs=0.05))
