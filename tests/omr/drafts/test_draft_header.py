import pytest
from support.plans import PIANO, compiled, plan

from scorewright.core.errors import UsageError
from scorewright.core.findings import Finding
from scorewright.omr.drafts.draft_header import set_instruments, settle_header
from scorewright.omr.model.reading import Reading


def test_a_name_for_each_staff_parts_a_brace():
    first = {"key": {"*": 0, "p": 1}, "fl": "F5/1", "p.1": "F4/1", "p.2": "F3/1", "doubt": {"p.2": "faint"}}
    document = plan(first, {"p.1": "G3/1", "p.2": "=p.1"}, parts=[{"id": "fl", "name": "Flute"}, *PIANO])
    set_instruments(document, ["", "alto", "bass"])
    result = compiled(document)
    assert result.errors == []
    assert [(part.instrument.family, str(*part.clefs)) for part in result.score.parts[1:]] == [
        ("voice", "treble"),
        ("voice", "bass"),
    ]
    assert [staff.voices[0][0].notes[0].name for staff in result.score.bars[0].staves] == ["F5", "F#4", "F#3"]
    assert document["bars"][0]["doubt"] == {"staff_3": "faint"}


def test_staves_that_share_notes_stay_one_part():
    with pytest.raises(UsageError, match=r"name each$"):
        set_instruments(plan({"p.1": "C4/2 G3!staff:2"}, parts=PIANO), ["alto", "bass"])


def unnamed_duo(key):
    parts = [{"id": "s", "instrument": "piano", "clefs": ["treble"]}, {"id": "vc", "name": "Cello"}]
    return Reading(plan({"key": key, "s": "D5/1", "vc": "C3/1"}, parts=parts))


def test_an_assumed_instrument_is_a_note_until_it_is_named():
    assumed, named = unnamed_duo(0), unnamed_duo(0)
    assert (settle_header(assumed), settle_header(named, ["piano", ""])) == ({"s": "piano"}, {})
    assert [(finding.severity, finding.detail) for finding in assumed.findings] == [
        ("note", "no instrument is named for staff 1, so piano is assumed")
    ]
    assert named.findings == []


def test_an_assumed_instrument_in_a_key_of_its_own_needs_a_look():
    reading = unnamed_duo({"s": 2})
    settle_header(reading)
    (finding,) = reading.findings
    assert (finding.severity, finding.staff, "transposes" in finding.detail) == ("warning", 1, True)


@pytest.mark.parametrize(("names", "kinds"), [((), ["header", "instrument"]), (["flute"], ["header"])])
def test_what_cannot_be_built_gives_way_and_is_named(names, kinds):
    parts = [{"id": "s", "name": "Flute", "instrument": "no such thing"}]
    reading = Reading(plan("C5/1", parts=parts, page={"width": -1}))
    settle_header(reading, names)
    assert [finding.kind for finding in reading.findings] == kinds
    assert compiled(reading.plan).errors == []


def test_a_remark_on_drums_lapses_when_the_staff_is_named_as_something_else():
    remark = Finding("no usual drum", 1, severity="note", kind="drums", source="reader", staff=1)
    reading = Reading(plan("C5/1", parts=[{"id": "s", "name": "Drum set"}]), [remark])
    settle_header(reading)
    assert reading.findings == [remark]
    settle_header(reading, ["marimba"])
    assert reading.findings == []
