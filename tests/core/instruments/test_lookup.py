import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scorewright.core.errors import UsageError
from scorewright.core.instruments.catalogue import all_instruments, entries
from scorewright.core.instruments.instrument import Transposition
from scorewright.core.instruments.lookup import find_instrument, identify_instrument
from scorewright.core.instruments.matching import is_only_a_name, names_within

PRINTED = {
    "voice": "Singstimme | Gesang. | Chant | Canto | Voce | Singstimme\nVoice | VOICE",
    "piano": "Pianoforte | PIANO. | Pfte. | Klavier | Piano (or Harp) | Piano\nfor practice only | Piano à 4 mains",
    "soprano": "S. | Sopran I | Soprani | Soprano 2 solo (sic) | Sopranos | Dessus | superius | Coro Soprano | Сопрано",
    "alto": "Alto | A. | Alt | Contralti | Alti",
    "tenor": "T. | Tenöre | Tenori | Ténors | Tenor II | Tenor 1 Tenor 2",
    "bass": "Bass | B. | bassus | Bass 2",
    "women": "S.A. | Soprano Alto | S A | Soprani Contralti | S1 S2 A",
    "men": "T B | T. B. | T.B. | Tenor Bass | Ténors Basses | Bar. B.",
    "choir": "S A T B | Alto Tenor | Хор",
    "piccolo": "Kl. Fl. | Kleine Flöte | Kl. Flöte | Flauto piccolo | Ottavino | Pte Fl. | Petite Flûte | Picc.",
    "flute": "2 Flöten | Floete | Flauti I. II. | 2 Grandes Flûtes | Fl.1 | Flauto/Piccolo | Große Flöte | Flute in C",
    "alto flute": "Altflöte in G | Alto Flute | A. Fl.",
    "oboe": "Oboi | 2 Hoboen | Oboen | Hautbois | Ob. 1 & 2",
    "English horn": "Cor. ingl. | Corno inglese | Cor anglais | Englisch Horn | E. Hn. | English Horn in F",
    "clarinet in Bb": "Klarinette in B | Clarinet in Bb | B♭ Clarinet | Clarinetti in B | Clarinetti in Si♭ | Cl. in B"
    " | Clarinette en si bémol | B-Klarinette | B-Kl. | Clarinet in B-flat | Clarinet 1 in B flat | Clarinet (Bb)"
    " | 1st Bb Clarinet | Clarinetto in Sib | clarinet in bb | Clarinet",
    "clarinet in A": "Kl. in A | Clarinetti in La | A Clarinet 2 | A Cl. | 2 Clarinettes en La | Clar. (A)",
    "clarinet in Eb": "Es-Klarinette | Klarinette in Es | Clarinetto in Mi bemolle | E♭ Cl.",
    "clarinet in B natural": "Klarinette in H | Clarinetto in Si | Clarinet in B♮",
    "bass clarinet in Bb": "Baßklarinette in B | B. Cl. | B. Kl. | Clarone | Clarinette basse en Si♭ | Bass-Clarinette",
    "alto saxophone": "E♭ Alto Saxophone | A. Sax. | Altsaxophon in Es | Saxophone alto | Sax contralto",
    "bassoon": "Fagotti | 2 Fagotte | Fg. | Bassons | Bsn. 2",
    "contrabassoon": "Kontrafagott | Contrafag. | C. Fag. | C Bsn | Contrebasson",
    "horn in F": "Horn | 4 Hörner in F | Corni in Fa | Cors en Fa | F Horn 1 | Hr. (F) | Hns."
    " | Hn. 1, 2 | horn in f | Horn (F)",
    "horn in E": "Cor. in E | Corni in Mi | E Horn 2 | Corno III. IV. in E.",
    "horn in Eb": "Corni I e II in Mi♭ | Corni in Es | 2 Cors en Mi b | Hoerner in Es",
    "horn in C": "Corni in C | Cors en Ut | Corni in Do | Horn in C basso",
    "horn in C alto": "Corni in C alto",
    "horn in Bb basso": "Corni in B basso | Hörner in B tief | Cors en Si♭ grave",
    "horn in Bb alto": "Corni in B alto | Horn in B hoch",
    "horn in B natural": "Corni in H",
    "trumpet in D": "Trombe in D | Clarini in D | Trompettes en Ré | Tr. in D | Tromb. in D",
    "trumpet in Bb": "Trompete in B | Trumpet | B♭ Tpt. 3 | Trompeta en Si♭ | Trompete em Sib | Труба",
    "cornet in A": "Cornets à pistons en La | Cornetti in A",
    "trombone": "3 Posaunen | Tromboni | Tbn. 2",
    "bass trombone": "Trombone basso | Bassposaune | B. Tbn.",
    "tuba": "BBb Tuba | EE♭ Tuba | Tuba in F | Basstuba | Tuba",
    "timpani": "Timpani in D.A. | Pauken in C u. G | Timp. in Es, B | 3 Pauken | Timpani in Re-La",
    "bass drum": "Gran Cassa | Gr. Tr. | Grosse caisse | Gran Cassa e Piatti",
    "snare drum": "Kleine Trommel | Caisse claire | Tamb. mil. | Tamburo militare",
    "cymbals": "Piatti | Becken | Cymbales",
    "harp": "Arpa | Hrf. | 2 Harfen | Harpes",
    "guitar": "Chitarra | Gitarre | Violão | Gitaar | Guitare\nGuitar",
    "12-string guitar": "12-String Guitar | 12 str. guitar",
    "guitar tablature": "Guitar (TAB) | TAB | Gitarre Tabulatur",
    "bass guitar tablature": "Bass tab",
    "harpsichord": "Cembalo | Clavecin",
    "alto recorder": "Treble Recorder | Altblockflöte in F | Flûte à bec alto",
    "violin": "Violino II | Violini I | 1. Violine | 1ers Violons | 2ds Violons | Vl. I | V. II | Violino primo"
    " | Erste Violinen | Violin 1 solo | Vln.2 | Violino principale | Violin Ⅱ | 1re Violon",
    "viola": "Viole | Bratschen | Vla. | Br. | Violas",
    "cello": "Vcl. | Violoncelli | Vc. | Violoncelles | Celli | Vcl. u. B."
    " | Violoncello e Basso | V.cello | Violoncell",
    "double bass": "Contrabassi | Kontrabässe | C.B. | Contrebasses | Kb. | Double Basses | Contrabaß",
    "viola da gamba": "Viola da Gamba | Basse de viole | Bass Viol",
}


@pytest.mark.parametrize("expected", PRINTED)
def test_printed_names(expected):
    printed = PRINTED[expected].split(" | ")
    assert {name: find_instrument(name).name for name in printed} == dict.fromkeys(printed, expected)


@pytest.mark.parametrize(
    ("name", "diatonic", "chromatic"),
    [
        ("Klarinette in B", -1, -2),
        ("Kl. in A", -2, -3),
        ("Klarinette in Es", 2, 3),
        ("Cor. in E", -5, -8),
        ("Corni in C", -7, -12),
        ("Corni in H", -8, -13),
        ("Horn in Fis", -4, -6),
        ("Tromba in D", 1, 2),
        ("baritone sax", -12, -21),
        ("bass clarinet", -8, -14),
        ("glockenspiel", 14, 24),
        ("double bass", -7, -12),
        ("Tuba in Es", 0, 0),
    ],
)
def test_transpositions(name, diatonic, chromatic):
    assert find_instrument(name).transposition == Transposition(diatonic, chromatic)


@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("Clarinet in B", ["clarinet in Bb", "clarinet in B natural"]),
        ("Horn in B", ["horn in Bb alto", "horn in Bb basso", "horn in B natural"]),
        ("Horn in Bb", ["horn in Bb alto", "horn in Bb basso"]),
        ("Bassi", ["bass", "double bass"]),
        ("Altos", ["alto", "viola"]),
        ("Kl.", ["clarinet in Bb", "piano"]),
        ("Camp.", ["glockenspiel", "tubular bells", "cowbell"]),
        ("Tromb.", ["trumpet in Bb", "trombone"]),
        ("Sax in Eb", ["alto saxophone", "baritone saxophone"]),
        ("Eb Bass", ["tuba", "tuba treble clef in Eb"]),
    ],
)
def test_an_ambiguous_name_lists_choices_that_each_work(name, choices):
    with pytest.raises(UsageError, match="ambiguous") as raised:
        find_instrument(name)
    assert str(raised.value).split('"')[1::2] == choices
    assert [find_instrument(choice).name for choice in choices] == choices


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("violn", '"violin"'),
        ("Klarnette in A", '"clarinet"'),
        ("wooden trumpet", '"trumpet"'),
        ("Oboe in F", 'not known in that key or notation; write "oboe"'),
        ("Clarinet (F)", "not known in that key"),
        ("flute tab", "not known in that key or notation"),
        ("A. Cl.", "unknown"),
        ("xyzzy", "pipeline instruments"),
        ("", "unknown"),
        ("II", "unknown"),
        ("keyboard.xyzzy", "unknown"),
        pytest.param("violin " * 10_000, "unknown", id="very long"),
    ],
)
def test_an_unknown_name_is_never_a_piano(name, advice):
    with pytest.raises(UsageError) as raised:
        find_instrument(name)
    assert advice in str(raised.value)
    assert len(str(raised.value)) < 300


@pytest.mark.parametrize(
    ("sound", "expected"),
    [
        ("keyboard.piano", "piano"),
        ("keyboard.piano.grand", "piano"),
        ("wind.reed.clarinet.a", "clarinet in A"),
        ("wind.flutes.flute.alto", "alto flute"),
        ("strings.cello", "cello"),
        ("drum.group.set", "drum set"),
        ("voice.vocals", "voice"),
    ],
)
def test_sound_ids(sound, expected):
    assert find_instrument(sound).name == expected


def test_every_instrument_is_found_by_its_own_name():
    assert [each.name for each in all_instruments() if find_instrument(each.name) != each] == []


def test_every_printed_name_leads_to_its_instrument():
    lost = []
    for entry in entries():
        for name in (name for names in entry.printed.values() for name in names):
            try:
                answer = f'"{find_instrument(name).name}"'
            except UsageError as error:
                answer = str(error)
            if f'"{entry.usual.name}"' not in answer:
                lost.append((name, entry.name))
    # These are voices until a key or "tab" says otherwise.
    assert {name for name, _ in lost} == {"bass", "baritone"}


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.sampled_from(all_instruments()),
    st.sampled_from(["{}", "2 {}", "{} II", "{} 1.", "  {}. ", "{} solo", "1st {}", "{} I, II"]),
    st.sampled_from([str, str.upper, str.title]),
)
def test_numbers_and_case_change_nothing(instrument, pattern, case):
    assert find_instrument(case(pattern.format(instrument.name))) == instrument


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text() | st.lists(st.sampled_from(["in", "B", "e", "horn", "alto", "tab", "(", "/", "II"])).map(" ".join))
def test_any_text_gives_an_instrument_or_one_line(text):
    try:
        answer = find_instrument(text).name
    except UsageError as error:
        answer = str(error)
    assert len(answer.splitlines()) == 1


@pytest.mark.parametrize(
    ("name", "sound", "program", "transposition", "expected"),
    [
        ("Voice", "voice.vocals", 69, None, "voice"),
        ("Chant", "wind.reed.oboe", 69, None, "voice"),
        ("Violin 1", None, 1, None, "violin"),
        ("Viola", "strings.group", 49, None, "viola"),
        ("MusicXML Part", "keyboard.piano.grand", None, None, "piano"),
        (None, None, 43, None, "cello"),
        ("", "", 72, (-2, -3), "clarinet in A"),
        ("Clarinet", "wind.reed.clarinet.a", 72, None, "clarinet in A"),
        ("Clarinet", None, None, (0, 0), "clarinet in C"),
        ("Clarinet in Bb", None, None, (0, 0), "clarinet in Bb"),
        ("Clarinet in B", None, None, (-1, -2), "clarinet in Bb"),
        ("B Horn 3", "brass.natural-horn", 61, (-8, -13), "horn in B natural"),
        ("Bass", "voice.male", 53, None, "bass"),
        ("Bass", None, 71, None, "bass"),
        ("Bass", None, 44, (-7, -12), "double bass"),
        ("Bass", "pluck.bass.electric", 34, (-7, -12), "bass guitar"),
        ("Alto", "strings.viola", 42, None, "viola"),
        ("Basso", None, 44, None, "double bass"),
        ("Kl.", "keyboard.piano", 1, None, "piano"),
        ("Sax", None, None, (-8, -14), "tenor saxophone"),
        ("Kl.", None, None, None, None),
        ("Part 1", "", 1, (0, 0), None),
        (None, None, None, None, None),
        ("", "no.such.sound", 999, None, None),
    ],
)
def test_identifying_an_imported_part(name, sound, program, transposition, expected):
    found = identify_instrument(name, sound, program, transposition and Transposition(*transposition))
    assert (found and found.name) == expected


def test_the_manual_is_right():
    manual = (Path(__file__).parents[3] / "docs" / "transcribe.md").read_text(encoding="utf-8")
    clear, ambiguous = (
        re.findall(r"^\| `(.+?)` \| (.+?) \|", part.partition("## What")[0], re.MULTILINE)
        for part in manual.split("These are ambiguous")
    )
    assert len(clear) > len(ambiguous) > 0
    assert [(printed, find_instrument(printed).name) for printed, _ in clear] == clear
    for printed, choices in ambiguous:
        with pytest.raises(UsageError, match="ambiguous") as raised:
            find_instrument(printed)
        assert set(str(raised.value).split('"')[1::2]) == set(choices.split(", "))


def test_a_name_is_told_from_words_that_hold_one():
    names = ["Trumpet in B♭ 2", "Flute 1 (Anna)", "Violin or Flute", "Horn 1, 2", "Tpt. 1", "Ob.", "Cl(A)"]
    others = ["from John Hatcher, MS", "Drums 4/4 swing", "A 116", "Words, piano and music"]
    assert [text for text in names + others if is_only_a_name(text)] == names


def test_names_within_words_are_taken_whole_and_in_order():
    found = names_within("a small bass clarinet, two violins and continuo by J. S. B.")
    assert [match.instruments[0].name for match in found] == ["bass clarinet in Bb", "violin", "continuo"]
