"""Any one change to a score is found, in its bar and staff and nowhere else."""

import random

import pytest
from support.plans import compiled, plan
from support.random_music import random_plan

from scorewright.core.comparing.canonical import CanonicalScore
from scorewright.core.comparing.changes import list_changes
from scorewright.core.comparing.diff import diff_scores
from scorewright.core.comparing.losses import lost_in
from scorewright.core.notation.marks import Mark
from scorewright.core.score.model import Direction, Lyric, Tuplet, Unmodelled
from scorewright.core.score.snapshot import snapshot


def setting(owner, name, value):
    """A change that sets a field of the chosen "bar", "staff", "event" or "note" to a function of its old value."""
    return lambda chosen: setattr(chosen[owner], name, value(getattr(chosen[owner], name)))


def adding(owner, name, item):
    return setting(owner, name, lambda old: type(old)([*old, item]))


# The change, what a diff calls it, and what is lost when a copy lacks it. None is for what they pass over.
CHANGES = {
    "octave": (setting("note", "octave", lambda old: old + 1), "notes", "notes"),
    "alteration": (setting("note", "alter", lambda old: 0 if old else 1), "notes", "notes"),
    "length": (setting("event", "length", lambda old: old // 2), "notes", "notes"),
    "chord": (setting("event", "notes", lambda old: old[1:]), "notes", "notes"),
    "tie": (setting("note", "tie", lambda old: not old), "notes", None),
    "tie's end": (lambda chosen: setattr(chosen["note"], "tied_from", chosen["note"]), None, "ties"),
    "enclosure": (setting("note", "enclosure", lambda _: "("), "marks", None),
    "cue": (setting("event", "cue", lambda _: True), "marks", None),
    "crossing": (setting("note", "staff", lambda _: 3), "marks", "the staff or voice of notes"),
    "tuplet": (adding("event", "tuplets", Tuplet(1, 1, "h")), "marks", None),
    "mark": (adding("event", "marks", Mark("marcato")), "marks", "!marcato"),
    "fingering": (adding("note", "marks", Mark("finger", "3")), "marks", "!finger"),
    "slur": (adding("event", "marks", Mark("slur", "99")), "marks", "slurs"),
    "syllable": (adding("event", "lyrics", Lyric(3, ("oh",))), "marks", "lyrics"),
    "stem": (adding("event", "marks", Mark("stem", "up")), None, "stems"),
    "voice": (setting("staff", "voices", lambda old: [[], *old]), None, "the staff or voice of notes"),
    "dynamic": (adding("staff", "directions", Direction(0, Mark("ff"))), "marks", "!ff"),
    "chord symbol": (adding("staff", "directions", Direction(0, Mark("chord", "F7"))), "marks", "chord symbols"),
    "unmodelled": (adding("staff", "unmodelled", Unmodelled("a bend", "1", "")), "other notation", None),
    "repeat": (setting("bar", "repeat_start", lambda _: True), "repeat", "a repeat sign"),
    "ending": (setting("bar", "volta", lambda _: "1"), "volta", "an ending"),
    "barline": (setting("bar", "barline", lambda _: "dashed"), "barline", "the dashed barline"),
    "jump": (adding("bar", "jumps", "Fine"), "jump", "Fine"),
}


def changed_copy(score, change, dice):
    """Also returns the bar and the staff that were changed, from 0."""
    copy = snapshot(score)[0]
    index, staff = dice.randrange(len(copy.bars)), dice.randrange(copy.staff_count)
    staff_bar = copy.bars[index].staves[staff]
    event = dice.choice([event for events in staff_bar.voices for event in events if event.notes and not event.grace])
    note = min(event.notes, key=lambda note: (note.midi, note.step))
    change({"bar": copy.bars[index], "staff": staff_bar, "event": event, "note": note})
    return copy, index, staff


@pytest.mark.parametrize("name", CHANGES)
def test_any_one_change_is_found_in_its_bar_and_staff(name):
    change, difference, loss = CHANGES[name]
    is_of_the_bar = name in ("repeat", "ending", "barline", "jump")
    for seed in range(5):
        dice = random.Random(f"{name} {seed}")
        score = compiled(random_plan(dice, bar_count=4)).score
        copy, index, staff = changed_copy(score, change, dice)

        bars, staves = [(n, n) for n in range(4)], [(0, 0), (1, 1)]
        (found,) = list_changes(CanonicalScore(score), CanonicalScore(copy), bars, staves)
        assert found.bars == (index, index)
        assert [each.staves for each in found.staves] == ([] if is_of_the_bar else [(staff, staff)])

        ids = () if is_of_the_bar else (score.staff_ids[staff],)
        differences = [(each.what, each.bar, each.staves) for each in diff_scores(score, copy)]
        assert differences == ([(difference, index + 1, ids)] if difference else [])

        losses = lost_in(score, copy)
        assert all(each.bars == {index + 1} for each in losses)
        assert loss is None or loss in [each.what for each in losses]


def test_a_write_may_leave_out_engraving_and_the_bars_that_it_did_not_touch():
    original = compiled(plan("<C4/8 D4> <E4 F4> G4/2!stem:down", "C4/1!accent", "D4/1")).score
    copy = compiled(plan("C4/8 D4 E4 F4 G4/2", "C4/1", "E4/1")).score
    assert list(map(str, lost_in(copy, original))) == [
        "notes in s (bar 3)",
        "beaming in s (bar 1)",
        "stems in s (bar 1)",
        "!accent in s (bar 2)",
    ]
    assert list(map(str, lost_in(copy, original, [1, 2], engraving=False))) == ["!accent in s (bar 2)"]
