from support.webmscore import musescore_4_instruments

from scorewright.core.instruments.catalogue import all_instruments, as_tablature, midi_number, pitch_name
from scorewright.core.instruments.lookup import find_instrument

MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)


def test_pitch_names():
    assert [midi_number(name) for name in ("C4", "A0", "Bb3", "F#5", "Cb1")] == [60, 21, 58, 78, 23]
    assert all(midi_number(pitch_name(number)) == number for number in range(12, 128))


def test_a_transposition_leads_from_c_to_the_key_in_the_name():
    for instrument in all_instruments():
        octaves, step = divmod(instrument.transposition.diatonic, 7)
        alteration = instrument.transposition.chromatic - 12 * octaves - MAJOR_SCALE[step]
        key = "CDEFGAB"[step] + {-1: "b", 0: "", 1: "#"}[alteration]
        if " in " in instrument.name:
            assert instrument.name.split(" in ")[1].split()[0] == key


def test_ranges_hold_an_octave_and_every_open_string():
    for instrument in all_instruments():
        if not instrument.unpitched:
            low, high = instrument.range
            assert 12 <= low < high - 12 <= 115, instrument.name
            assert all(low <= midi_number(string) <= high for string in instrument.strings), instrument.name


def test_the_drums_of_a_kit_differ_in_name_sound_and_look():
    for instrument in all_instruments():
        for facet in (lambda drum: drum.name, lambda drum: drum.key, lambda drum: (drum.position, drum.head)):
            assert len(set(map(facet, instrument.kit))) == len(instrument.kit), instrument.name


def test_a_tablature_has_a_line_a_string_and_sounds_as_fretted():
    bass = as_tablature(find_instrument("bass guitar"))
    assert (bass.clefs, bass.lines, bass.transposition.chromatic) == (("tab",), 4, 0)
    assert bass.strings == ("E1", "A1", "D2", "G2")


def test_musescore_4_knows_every_template_and_sound():
    """It takes an unknown sound id for a piano."""
    known = musescore_4_instruments()
    sounds = {instrument.findtext("musicXMLid") for instrument in known.values()}
    assert [each.name for each in all_instruments() if each.template not in known or each.sound not in sounds] == []


def test_transpositions_agree_with_musescore_4():
    known = musescore_4_instruments()
    theirs = {name: int(template.findtext("transposeChromatic", "0")) for name, template in known.items()}
    ours = {}
    for instrument in all_instruments():
        ours.setdefault(instrument.template, set()).add(instrument.transposition.chromatic)
    # Pipe music is read at its written pitch, and a violone part like a double bass's.
    assert {name for name in ours if theirs[name] not in ours[name]} == {"bagpipe", "violone"}
