import json
from random import Random

import pymupdf
import pytest
from lxml import etree
from support.programs import require_musescore_3

from benchmarks.__main__ import main
from benchmarks.everyday.case_set import SIGNS, TEXTURES
from benchmarks.musicxml import timed_elements


def composed(texture, seed):
    return TEXTURES[texture].compose(Random(seed), SIGNS["musescore4"])


@pytest.mark.parametrize("texture", TEXTURES)
def test_every_voice_ends_at_its_barline(texture):
    for seed in range(5):
        score = composed(texture, seed)
        full = 4 * int(score.findtext(".//beats")) / int(score.findtext(".//beat-type"))
        for part in score.findall("part"):
            ends = {}
            for bar, onset, length, element in timed_elements(part):
                if element.tag == "note":
                    ends[bar, element.findtext("voice")] = onset + length
            if part.find("measure").get("implicit"):
                assert ends.pop((1, "1")) == 1
            assert set(ends.values()) == {full}


@pytest.mark.parametrize("texture", TEXTURES)
def test_the_seed_decides_the_music(texture):
    first, again, other = (etree.tostring(composed(texture, seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_a_band_parts_truth_keeps_what_is_printed_over_its_rests(tmp_path):
    require_musescore_3()
    assert main(["everyday", str(tmp_path / "cases"), "--only", "musescore3-emmentaler-band-part-1"]) == 0
    (case,) = (tmp_path / "cases").iterdir()
    truth = etree.parse(case / "truth.musicxml")
    with pymupdf.open(case / "input.pdf") as document:
        printed = document[0].get_text().split()
    over_rests = truth.xpath("//measure[note/rest]//*[self::rehearsal or self::per-minute]/text()")
    assert len(over_rests) == 6
    assert set(over_rests) <= set(printed)
    assert json.loads((case / "case.json").read_text())["kinds"] == ["form"]
