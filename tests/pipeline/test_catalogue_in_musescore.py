"""Every instrument, from a plan through `build`, as MuseScore and the MuseScore 4.0 core then play and name it."""

import json

import pytest
from support.midi import DRUM_CHANNEL, played_notes
from support.programs import real_musescore
from support.webmscore import open_in_musescore_4

from scorewright.core.instruments.catalogue import all_instruments, as_tablature, midi_number, pitch_name
from scorewright.core.storage.archive import read_score_xml
from scorewright.pipeline.operations.audit import instrument_audit
from scorewright.pipeline.operations.build import build

PITCHED = [instrument for instrument in all_instruments() if not instrument.unpitched]
SCORES = {
    "winds": [instrument for instrument in PITCHED if instrument.family in ("woodwind", "brass")],
    "others": [instrument for instrument in PITCHED if instrument.family not in ("woodwind", "brass")],
    "drums": [instrument for instrument in all_instruments() if instrument.unpitched],
    "tablatures": [as_tablature(instrument) for instrument in PITCHED if instrument.strings],
}


def music(instrument):
    """Each note as it is written in a plan, with the MIDI key that must sound."""
    if instrument.unpitched:
        return [
            (f"{drum.position}/4!head:{drum.head}".removesuffix("!head:normal"), drum.key) for drum in instrument.kit
        ]
    if "tab" in instrument.clefs:
        return [(f"{n}f7/4", midi_number(string) + 7) for n, string in enumerate(reversed(instrument.strings), 1)]
    lyric = "'la'" * (instrument.family == "voice")
    middle = sum(instrument.range) // 2
    return [
        (f"{pitch_name(key - instrument.transposition.chromatic)}/4{lyric}", key) for key in (middle - 3, middle + 4)
    ]


def plan_for(instruments):
    parts = [{"id": f"p{n}", "name": instrument.name} for n, instrument in enumerate(instruments)]
    bars = {1: {"bar": 1, "time": "1/4"}}
    for part, instrument in zip(parts, instruments, strict=True):
        staff = part["id"] + ".1" * (len(instrument.clefs) > 1)
        for number, (written, _) in enumerate(music(instrument), 1):
            bars.setdefault(number, {"bar": number})[staff] = written
    return {"parts": parts, "bars": list(bars.values())}


@pytest.fixture(scope="module", params=SCORES)
def built(request, tmp_path_factory):
    real_musescore()
    instruments, plan = SCORES[request.param], tmp_path_factory.mktemp(request.param) / "plan.json"
    plan.write_text(json.dumps(plan_for(instruments)))
    result = build(plan, output_path=plan.with_name("score.mscz"))
    assert (result.findings, result.dropped) == ([], [])
    return instruments, result.output_path


def assert_plays(midi, instruments):
    def sound(note):
        return note.pitch, "drum" if note.channel == DRUM_CHANNEL else note.program

    heard = {each.name: list(map(sound, track)) for each, track in zip(instruments, played_notes(midi), strict=True)}
    assert heard == {
        each.name: [(key, "drum" if each.unpitched else each.program) for _, key in music(each)] for each in instruments
    }


def test_musescore_plays_the_right_notes_with_the_right_sounds(built):
    instruments, mscz = built
    assert instrument_audit(mscz).findings == []
    assert_plays(real_musescore().convert(mscz, mscz.with_suffix(".mid"))[0], instruments)


def test_musescore_4_opens_it_with_the_right_notes_and_instruments(built):
    instruments, mscz = built
    resaved = open_in_musescore_4(mscz)
    saved = read_score_xml(resaved.mscz).findall("Score/Part/Instrument")
    assert [
        (each.get("id"), each.findtext("instrumentId"), int(each.findtext("transposeChromatic", "0"))) for each in saved
    ] == [(each.template, each.sound, each.transposition.chromatic) for each in instruments]
    assert instrument_audit(resaved.mscz).findings == []
    assert_plays(resaved.midi, instruments)
