import numpy as np
import pytest
import soundfile
from support.converted_plans import mscz_file
from support.midi import played_notes
from support.other_programs import editing_mscz
from support.plans import plan
from support.webmscore import open_in_musescore_4

from scorewright.core.errors import UsageError
from scorewright.core.progress import listening
from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.mscx.elements.walk import add
from scorewright.editor.musescore.levels import measure
from scorewright.editor.outputs.audio.selection import sound_only_bars, sound_only_parts
from scorewright.editor.outputs.copies import changed_copy
from scorewright.pipeline.operations.export import practice
from scorewright.pipeline.operations.listen import listen

WINDS = [{"id": name, "name": name.title()} for name in ("flute", "oboe", "bassoon")]
# Loud, then soft in a slower tempo, with a tie into bar 4.
TUNE = plan(
    {"tempo": "4=240", "flute": "C5/1!ff", "oboe": "E4/1"},
    {"repeat": "end", "tempo": "4=120", "flute": "D5/1!pp", "oboe": "F4/1"},
    {"flute": "E5/1~"},
    {"flute": "E5/1"},
    {"flute": "G5/1", "oboe": "G4/1"},
    parts=WINDS,
)


def test_levels_of_a_known_signal(tmp_path):
    tone = np.sin(2 * np.pi * 440 * np.arange(44100) / 44100)
    soundfile.write(path := tmp_path / "a.wav", np.concatenate([tone / 2, tone * 0, (tone * 2).clip(-1, 1)]), 44100)
    levels = measure(path)
    half, silent, clipped = (levels.between(n + 0.02, n + 1) for n in range(3))
    assert (levels.seconds, half.peak_db, half.rms_db, half.clips) == (3, -6.0, -9.0, False)
    assert (silent.is_silent, clipped.clips, levels.between().peak_db) == (True, True, 0)


def test_a_muted_part_and_the_silence_that_it_leaves_are_found(tmp_path):
    bars = [{"tempo": "4=240", "repeat": "end", "flute": "C5/1!pppp", "oboe": "E4/1"}, *[{"flute": "R"}] * 7]
    score = mscz_file(tmp_path / "a.mscz", plan(*bars, {"oboe": "E4/1"}, parts=WINDS))
    with editing_mscz(score) as root:
        add(root.findall("Score/Part/Instrument/Channel")[1], "mute", 1)
        root.find("Score/Style").insert(0, style := root.makeelement("createMultiMeasureRests"))
        style.text = "1"
    before, progress = score.read_bytes(), []
    with listening(lambda done, total, _: progress.append((done, total))):
        heard = listen(score)
    assert [(found.kind, found.part, found.as_record()["bars"][-1]) for found in heard.findings] == [
        ("silence", None, "9"),
        ("silence", None, "8"),
        ("no_sound", "oboe", "9"),
    ]
    assert [(row.bars, row.start_s) for row in heard.over_time[:3]] == [("1", 0), ("1", 1), ("2", 2)]
    flute, oboe = heard.parts
    assert oboe.peak_db == -120 < flute.rms_db < flute.peak_db == heard.peak_db < -25
    assert (heard.status, heard.resting, progress[-1]) == ("needs_review", ["bassoon"], (3, 3))
    assert heard.seconds == pytest.approx(soundfile.info(heard.audio_path).duration, abs=0.1)
    assert score.read_bytes() == before


@pytest.fixture(scope="module")
def tune(tmp_path_factory):
    return mscz_file(tmp_path_factory.mktemp("tune") / "tune.mscz", TUNE)


def test_some_bars_sound_as_they_do_within_the_whole(tune, tmp_path):
    whole = listen(tune, parts="flute", output_path=tmp_path / "whole.wav")
    some = listen(tune, bars="4-5", parts="flute", output_path=tmp_path / "some.flac")
    assert [(row.bars, row.start_s) for row in some.over_time] == [("4", 0), ("5", 2)]
    assert some.over_time[0].rms_db == pytest.approx(whole.over_time[-2].rms_db, abs=1)
    assert some.peak_db < whole.peak_db - 10
    assert 4 <= soundfile.info(tmp_path / "some.flac").duration < 7
    assert (whole.findings, some.findings) == ([], [])


def test_clipping_is_found(tmp_path):
    cluster = "[C4 D4 E4 F4 G4 A4 B4 C5 D5 E5 F5 G5]/1!ffff"
    parts = [{"id": f"t{n}", "name": "Trumpet in C"} for n in range(5)]
    bars = {"tempo": "4=240", "t0": "C5/1!p"}, {part["id"]: cluster for part in parts}
    heard = listen(mscz_file(tmp_path / "a.mscz", plan(*bars, parts=parts)))
    assert [(found.kind, found.as_record()["bars"]) for found in heard.findings] == [("clipping", "2")]


def test_a_selection_from_a_version_4_file_plays_in_musescore_4(tune, tmp_path):
    with changed_copy(open_in_musescore_4(tune).mscz, tmp_path / "some.mscz", {}) as root:
        sound_only_parts(root, [1])
        sound_only_bars(root, range(5, 6))
    reopened = open_in_musescore_4(tmp_path / "some.mscz")
    assert [[note.pitch for note in track] for track in played_notes(reopened.midi)] == [[67]]
    assert float(read_score_xml(reopened.mscz).xpath("//Tempo/tempo/text()")[-1]) == 2


def test_each_practice_track_has_its_part_to_the_fore(tmp_path):
    score = mscz_file(tmp_path / "a.mscz", plan({"flute": "A5/1!pp", "oboe": "D#4/1!ff"}, parts=WINDS))
    result = practice([score], output_dir=tmp_path / "tracks", formats="wav,mp3")
    assert [file.path.name for file in result.files] == [
        f"a-{part}-practice.{kind}" for part in ("flute", "oboe") for kind in ("wav", "mp3")
    ]
    assert result.warnings[0].startswith("bassoon makes no sound")
    leads = []
    for file in result.files[::2]:
        samples, rate = soundfile.read(file.path)
        power = np.abs(np.fft.rfft(samples.mean(axis=1))) ** 2
        hertz = np.fft.rfftfreq(len(samples), 1 / rate)
        flute, oboe = (sum(power[abs(hertz - n * pitch) < 15].sum() for n in range(1, 7)) for pitch in (880, 311.1))
        leads.append(10 * np.log10(flute / oboe))
        assert np.abs(samples).max() == pytest.approx(0.89, abs=0.01)
    assert 7 < leads[0] < 12
    assert leads[1] < -9


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"bars": "1,3"}, "not one stretch"), ({"bars": "6"}, "within 1-5"), ({"parts": "tuba"}, "has no part")],
)
def test_wrong_requests_are_refused(tune, options, cause):
    with pytest.raises(UsageError, match=cause):
        listen(tune, **options)
