import pytest
from lxml import etree
from support.plans import PIANO, musicxml, notes, plan


def beams(*bars, time, **fields):
    """One letter a note: b(egin), c(ontinue), e(nd) or - for none."""
    root = musicxml(plan(*bars, time=time, **fields))
    return "".join((note.findtext("beam") or "-")[0] for note in root.iter("note"))


@pytest.mark.parametrize(
    ("time", "text", "expected"),
    [
        ("4/4", "C4/8 C4 C4 C4 C4 C4 C4/16 C4 C4/8", "bccebebce"),
        ("3/4", "C4/8 C4 C4 C4 C4 C4", "bcccce"),
        ("3/4", "C4/8 C4 C4 C4 r C4", "bebe--"),
        ("6/8", "C4/8 C4 C4 C4/4 C4/8", "bce--"),
        ("3+2/8", "C4/8 C4 C4 C4 C4", "bcebe"),
        ("2/4", "<C4/8> <C4 r C4>", "-bce"),
        ("2/4", "C4/8 grace{D4/16 D4} C4/8 3:2{C4 C4 C4}", "bbeebce"),
        ("3/4", "<C4/8 grace{<D4/16 D4>} C4/8 C4> C4/4.", "bbece-"),
    ],
)
def test_beaming(time, text, expected):
    assert beams(text, time=time) == expected


def test_a_pickup_is_beamed_from_the_end_of_the_bar():
    assert beams({"length": "pickup", "s": "C4/8 C4 C4"}, time="4/4") == "-be"


def test_manual_beaming_leaves_flags():
    assert (
        beams("C4/8 C4 <C4 C4>", time="2/4", parts=[{"id": "s", "instrument": "voice", "beaming": "manual"}]) == "--be"
    )


def test_inner_beams_and_hooks():
    root = musicxml(plan("C4/8. D4/16 E4 F4/8.", time="2/4"))
    assert [beam.text for beam in root.iterfind(".//beam[@number='2']")] == ["backward hook", "forward hook"]


def test_syllables_know_their_place_in_the_word():
    root = musicxml(plan("C4/2'Glo-|A_' D4", "E4/2'ri-' F4'a~in|men'"))
    lyrics = [(lyric.get("number"), [child.text for child in lyric]) for lyric in root.iter("lyric")]
    assert lyrics == [
        ("1", ["begin", "Glo"]),
        ("2", ["single", "A", None]),
        ("1", ["middle", "ri"]),
        ("1", ["end", "a", "‿", "single", "in"]),
        ("2", ["single", "men"]),
    ]


def test_slurs_that_overlap_have_different_numbers():
    root = musicxml(
        plan({"p.1": "C4/4!slur:a (D4 E4!slur-end:a F4", "p.2": "(C3/2 D3)"}, {"p.1": "G4/1)"}, parts=PIANO)
    )
    assert " ".join(f"{slur.get('type')}{slur.get('number')}" for slur in root.iter("slur")) == (
        "start1 start2 stop1 start1 stop1 stop2"
    )


def test_users_text_stays_text():
    text = '</words><b>&amp; "x" ]]> <!-- \'y'
    root = musicxml(
        plan(
            {"s": f"C4/1'<a>&'!tech“{text}”", "doubt": text},
            title=text,
            parts=[{"id": "s", "name": text, "instrument": "flute"}],
        )
    )
    assert [root.findtext(path) for path in ("work/work-title", ".//part-name", ".//lyric/text")] == [
        text,
        text,
        "<a>&",
    ]
    assert [words.text.replace("\n", " ") for words in root.iter("words")] == [f"Doubt: {text}", text]
    assert root.find(".//b") is None


def test_many_kinds_of_tuplet_stay_exact_in_small_divisions():
    bars = [f"{n}:16{{C4/16{' D4' * (n - 1)}}}" for n in (17, 19, 23, 29)]
    root = musicxml(plan(*bars))
    assert max(int(divisions.text) for divisions in root.iter("divisions")) < 100
    assert [sum(note[4] for note in notes(root) if note[1] == bar) for bar in (1, 2, 3, 4)] == [4] * 4


def test_a_transposing_part_states_its_sound_and_interval():
    root = musicxml(plan("C5/1", parts=[{"id": "s", "name": "Cor. in E"}]))
    assert "horn" in root.findtext(".//instrument-sound")
    assert etree.tostring(root.find(".//transpose"), method="text").split() == [b"-5", b"-8"]
    assert root.findtext(".//midi-program") == "61"
