import random
from fractions import Fraction

import pytest
from lxml import etree
from support.plans import PIANO, musicxml, notes, plan, problems
from support.random_music import random_plan

from scorewright.core.errors import InputError
from scorewright.core.musicxml.read import read_musicxml
from scorewright.core.plan.from_score import plan_of


def imported(root):
    score, lost = read_musicxml(root, "score")
    return plan_of(score), lost


def foreign(*measures, name="Flute", divisions=4, time="<time><beats>2</beats><beat-type>4</beat-type></time>"):
    first = f"<attributes><divisions>{divisions}</divisions>{time}<clef><sign>G</sign></clef></attributes>"
    body = "".join(f"<measure>{first * (n == 0)}{content}</measure>" for n, content in enumerate(measures))
    entry = f"<part-list><score-part id='P'><part-name>{name}</part-name></score-part></part-list>"
    return etree.fromstring(f"<score-partwise>{entry}<part id='P'>{body}</part></score-partwise>")


def note(step, duration, kind="", more="", alter=0, before=""):
    pitch = f"<pitch><step>{step}</step><alter>{alter}</alter><octave>5</octave></pitch>"
    return f"<note>{before}{pitch}<duration>{duration}</duration>{kind and f'<type>{kind}</type>'}{more}</note>"


def direction(content):
    return f"<direction><direction-type>{content}</direction-type></direction>"


@pytest.mark.parametrize("seed", range(25))
def test_random_music_survives_export_and_import(seed):
    first = musicxml(random_plan(random.Random(seed)))
    document, lost = imported(first)
    second = musicxml(document)
    assert lost == []
    assert notes(second) == notes(first)
    for tag in (
        "accidental",
        "slur",
        "wedge",
        "tuplet",
        "tremolo",
        "lyric",
        "words",
        "octave-shift",
        "staccato",
        "beam",
    ):
        assert sorted(e.text or "" for e in second.iter(tag)) == sorted(e.text or "" for e in first.iter(tag)), tag


@pytest.mark.parametrize(
    "fields",
    [
        {"piano.1": ["(C5/4.'la-'!stacc D5/8) 3:2{E5 F(#)5 G5~} G5/4", "@2 [C4!finger:1 E4!head:x]/2"]},
        {"piano.1": "C4/4!slur:1 (D4 E4!slur-end:1 F4)", "piano.2": "C3/2 !clef:tenor C4!staff:1"},
        {"piano.1": "C4/1!chord:Bbm7/F!text^'dolce' @3 !chord'C7(b9)'", "piano.2": "C3/2!figures'6 #4' cue{D3}"},
        {"piano.1": "C5/2!trill after{B4/16 C5} D5/8 <E5 r F5>", "tempo": "Largo 2=40", "rehearsal": "A"},
        {"piano.1": "R!fermata", "repeat": "both", "times": 3, "volta": "1,2", "sign": ["segno"], "jump": ["Fine"]},
        {"piano.1": "C4/4", "piano.2": "r/4", "length": "pickup", "key": {"piano.2": "G minor"}, "barline": "dashed"},
    ],
)
def test_a_bar_comes_back_as_it_was_typed(fields):
    document = plan(dict(fields), parts=[{"id": "piano"}])
    assert imported(musicxml(document))[0]["bars"] == document["bars"]


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        (note("F", 4, "quarter", alter=1) + note("F", 4, "quarter"), "F#5/4 Fn5"),
        (note("C", 6, "quarter") + note("D", 2), "C5/4. D5/8"),
        (note("C", 5, "quarter") + note("D", 3), "4:5h{C5/4} D5/8."),
        (note("C", 8, "half") + note("E", 4, "quarter", before="<chord/>"), ["C5/2", "E5/4"]),
        ("<forward><duration>4</duration></forward>" + note("C", 4), "@2 C5/4"),
        (note("C", 4) + "<forward><duration>4</duration></forward>", "C5/4 @3"),
    ],
)
def test_durations_and_pitches_outrank_what_a_file_says_is_printed(measure, expected):
    document, _ = imported(foreign(measure))
    assert document["bars"][0]["flute"] == expected
    assert problems(document) == []


def test_rounded_tuplets_do_not_drift():
    ratio = "<time-modification><actual-notes>7</actual-notes><normal-notes>4</normal-notes></time-modification>"
    document, _ = imported(foreign(note("C", 69, "16th", ratio) * 7 + note("D", 480, "quarter"), divisions=480))
    assert [(onset, length) for _, _, onset, _, length in notes(musicxml(document))][-2:] == [
        (Fraction(6, 7), Fraction(1, 7)),
        (1, 1),
    ]


def test_what_cannot_be_carried_is_listed_with_its_bars():
    bend = "<notations><technical><bend/></technical></notations>"
    measures = note("C", 8, more=bend), direction("<wedge type='crescendo'/><harp-pedals/>") + note("C", 8, more=bend)
    assert imported(foreign(*measures, name="Part 1"))[1] == [
        "nothing says what the part 'Part 1' is, so piano is assumed; set its \"instrument\"",
        "<bend> (bars 1-2)",
        "<harp-pedals> (bar 2)",
        "a hairpin that never ends, which now ends with its bar (bar 2)",
    ]


def test_a_timewise_file_reads_the_same():
    partwise = musicxml(plan({"p.1": "C4/1", "p.2": "C3/1"}, {"p.1": "D4/1"}, parts=PIANO))
    expected = imported(partwise)
    timewise = etree.Element("score-timewise")
    timewise.extend([child for child in partwise if child.tag != "part"])
    for measure in partwise.findall("part/measure"):
        etree.SubElement(etree.SubElement(timewise, "measure"), "part", id="P1").extend(list(measure))
    assert imported(timewise) == expected


@pytest.mark.parametrize(
    ("root", "cause"),
    [
        (etree.fromstring("<html/>"), "not a MusicXML score"),
        (etree.fromstring("<score-partwise/>"), "has no bars"),
        (foreign(note("C", "1e999999")), "not a number"),
        (foreign(note("H", 4)), "the pitch H5"),
        (foreign(note("C", 4), divisions=0), "not above 0"),
    ],
)
def test_a_broken_file_gets_one_line(root, cause):
    with pytest.raises(InputError, match=f"^score: .*{cause}"):
        imported(root)
