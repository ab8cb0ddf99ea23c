import json
from dataclasses import asdict

from support.plans import compiled, plan

from scorewright.core.describing.overview import overview_of

PARTS = [{"id": "cl", "name": "Clarinet in Bb"}, {"id": "pf", "name": "Piano"}]


def overview(*bars, **header):
    result = compiled(plan(*bars, **header))
    assert result.errors == []
    return overview_of(result.score)


def test_the_frame_and_the_parts():
    found = overview(
        {"time": "3/4", "length": "pickup", "key": {"*": -1, "cl": 1}, "tempo": "Lento 4=60", "cl": "D4/4!p"},
        {"repeat": "start", "cl": "(G4/2 F5/4)", "pf.1": "[F4 A4]/2.", "pf.2": "F2/2."},
        {"volta": "1", "pf.1": "C5/2.", "rehearsal": "A"},
        {"volta": "1", "repeat": "end", "cl": "R"},
        {"volta": "2", "time": "2/4", "key": {"*": 0, "cl": 2}, "tempo": "4=120", "jump": "D.C.", "cl": "E4/2"},
        parts=PARTS,
        title="Air",
    )
    assert (found.credits, found.bars, found.seconds) == ({"title": "Air"}, 5, 1 + 9 + 1)
    assert (found.keys, found.metres) == (["1: -1 (cl 1)", "5: 0 (cl 2)"], ["1: 3/4", "5: 2/4"])
    assert found.tempos == ["1: Lento 4=60", "5: 4=120"]
    assert found.repeats == ["2: repeat start", "3: volta 1", "4: repeat end volta 1", "5: volta 2 D.C."]
    assert (found.sections, found.irregular, found.empty) == (["3: A"], ["1: 1/4"], "4")
    assert [(part.staves, part.notes, part.range, part.transpose, part.empty) for part in found.parts] == [
        (["cl"], 4, "D4-F#5", -2, "3-4"),
        (["pf.1", "pf.2"], 4, "F2-C5", 0, "1,4-5"),
    ]
    assert found.statistics == {"notes": 8, "slurs": 1, "dynamics": 1}


def test_repeated_stretches_and_ostinatos():
    tune = ["C4/1", "D4/1", "E4/1"]
    found = overview(*tune, "R", "R", *tune, "R", "R", "C4/1!p", *["G4/2 A4"] * 5)
    assert (found.repeated, found.empty) == (["6-8 = 1-3", "13-16 = 12"], "4-5,9-10")


def test_a_long_restless_score_still_takes_one_page():
    bars = [
        {"s": "R" if n % 3 == 0 else f"{'CDEFGAB'[n % 7]}4/1", "key": n % 5, "tempo": f"4={60 + n}"} for n in range(900)
    ]
    found = overview(*bars)
    assert len(json.dumps(asdict(found))) < 2000
    assert found.tempos[-1] == "and 884 more"
