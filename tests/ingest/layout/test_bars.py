import random

import numpy as np
import pytest
from support.engraved_layouts import (
    BASS,
    BREAK,
    FONTS,
    SPACE,
    bar,
    engrave,
    group,
    notes,
    random_notes,
    shape,
    stacked,
    staff,
    worn,
)

from scorewright.ingest.layout.detect import find_layout

HIGH, LOW = notes("g4/4 a4/4 c5/2"), notes("c3/2 g2/2")
MELODY = group(staff(1))
PIANO = group(staff(1), staff(2, BASS), symbol="brace")


@pytest.mark.parametrize("seed", range(8))
def test_random_melodies_keep_their_bars(seed):
    dice = random.Random(seed)
    lengths = [dice.randint(3, 6) for _ in range(4)]
    music = [part for length in lengths for part in [BREAK, *(bar(random_notes(dice)) for _ in range(length))]]
    key = dice.choice(["0", "2s", "3f", "5s"])
    page = engrave(MELODY, *music[1:], signature=f'keysig="{key}" meter.count="4" meter.unit="4"', font=FONTS[seed % 4])
    page = worn(page, ["blurred", "spread"][seed % 2], seed) if seed >= 4 else page
    assert shape(find_layout(page)) == [(1, length) for length in lengths]


@pytest.mark.parametrize("font", FONTS)
def test_stems_that_span_the_staff_are_not_barlines(font):
    spanning = notes("f4/2 e5/2"), notes("f4/4 e5/4 f4/4 e5/4")
    assert shape(find_layout(engrave(MELODY, *map(bar, spanning * 2), font=font))) == [(1, 4)]


@pytest.mark.parametrize("style", ["dbl", "end", "rptend", "rptstart", "rptboth", "heavy", "dashed"])
@pytest.mark.parametrize("layers", [(HIGH,), (HIGH, LOW)])
def test_every_kind_of_barline_counts_once(style, layers):
    page = engrave(
        PIANO if len(layers) > 1 else MELODY, bar(*layers), bar(*layers, marks=f'right="{style}"'), *[bar(*layers)] * 2
    )
    assert shape(find_layout(page)) == [(len(layers), 4)]


def test_barlines_between_the_staves_only():
    staves = group(staff(1), staff(2), staff(3, BASS), symbol="bracket")
    page = engrave(staves, *[bar(HIGH, HIGH, LOW)] * 5)
    (system,) = find_layout(page).systems
    for found in system.staves:
        rows = slice(round(found.top) - 2, round(found.bottom) + 3)
        for right in (round(each.right) for each in system.bars[:-1]):
            page[rows, right - 4 : right + 5] = page[rows, right - 8, None]
    assert [each.right for each in find_layout(page).systems[0].bars] == pytest.approx(
        [each.right for each in system.bars], abs=3
    )


@pytest.mark.parametrize("metre", ['meter.sym="common"', 'meter.count="6" meter.unit="8"'])
@pytest.mark.parametrize("pickup", ["", "g4/4", "r/4"])
def test_an_opening_repeat_sign_ends_a_bar_only_after_a_pickup(metre, pickup):
    music = [bar(notes(pickup), marks='metcon="false"')] * bool(pickup) + [
        bar(HIGH, marks='left="rptstart"'),
        *[bar(HIGH)] * 2,
    ]
    assert shape(find_layout(engrave(MELODY, *music, signature=f'keysig="3f" {metre}'))) == [(1, len(music))]


@pytest.mark.parametrize("change", ['keysig="5s"', 'keysig="4f" meter.count="3" meter.unit="4"', 'meter.sym="cut"'])
@pytest.mark.parametrize("layers", [(HIGH,), (HIGH, LOW)])
def test_a_courtesy_signature_is_no_bar(change, layers):
    line = [bar(*layers)] * 4
    layout = find_layout(engrave(PIANO if len(layers) > 1 else MELODY, *line, BREAK, f"<scoreDef {change}/>", *line))
    first = layout.systems[0]
    assert first.staves[0].right - first.bars[-1].right > 2 * SPACE
    assert shape(layout) == [(len(layers), 4)] * 2


def test_a_staff_that_runs_on_is_no_bar():
    page = engrave(PIANO, *[bar(HIGH, LOW)] * 3, width=1200)
    page = np.hstack([page[:, :1101], np.repeat(page[:, 1085:1086], 450, 1), page[:, 1101:]])
    layout = find_layout(page)
    assert layout.systems[0].staves[0].right > 1500
    assert shape(layout) == [(2, 3)]


def test_a_bar_split_over_the_line_break_counts_once_and_stays_in_view():
    full, half = [notes("g4/4 a4/4 b4/4 c5/4"), notes("c3/4 " * 4)], [notes("g4/4 a4/4"), notes("c3/4 c3/4")]
    start, end = bar(*half, marks='right="invis" metcon="false"'), bar(*half, marks='metcon="false"')
    layout = find_layout(engrave(PIANO, *[bar(*full)] * 3, start, BREAK, end, *[bar(*full)] * 3))
    first = layout.systems[0]
    assert shape(layout) == [(2, 3), (2, 4)]
    assert (
        first.bars[-1].left < first.carried_from < first.bars[-1].right == pytest.approx(first.staves[0].right, abs=2)
    )
    assert layout.doubts == [
        "system 1: the notes after its last barline were taken to begin the next system's first bar"
    ]


def test_a_whole_bar_without_its_barline_counts_and_is_doubted():
    line = [*[bar(HIGH, LOW)] * 3, bar(HIGH, LOW, marks='right="invis"')]
    layout = find_layout(stacked(engrave(PIANO, *line), engrave(PIANO, *[bar(HIGH, LOW)] * 4)))
    assert shape(layout) == [(2, 4), (2, 4)]
    assert layout.doubts == ["system 1: it ends without a barline, and the notes after the last one count as a bar"]


def test_a_lost_barline_is_doubted():
    line = [bar(HIGH)] * 5
    lost = [bar(HIGH), bar(HIGH, marks='right="invis"'), *line[:3]]
    assert find_layout(engrave(MELODY, *line, BREAK, *lost, BREAK, *line)).doubts == [
        "system 2: its 2nd bar is unusually wide, so a barline may have been missed"
    ]


@pytest.mark.parametrize(("key", "accidentals"), [("0", 0), ("1f", 1), ("3s", 3), ("4f", 4), ("7s", 7)])
def test_the_header_ends_between_the_key_and_the_first_note(key, accidentals):
    page = engrave(PIANO, *[bar(HIGH, LOW)] * 4, signature=f'keysig="{key}"')
    (system,) = find_layout(page).systems
    top, bottom, x = round(system.staves[0].top), round(system.staves[0].bottom), round(system.header_right)
    inked = (page[top - SPACE : bottom + SPACE] < 128).sum(0) > 14
    assert x - system.staves[0].left > (3 + 0.8 * accidentals) * SPACE
    assert not inked[x - 2 : x + 2].any()
    assert inked[x - SPACE : x].any()
    assert x - system.staves[0].left < (4.5 + 1.25 * accidentals) * SPACE


@pytest.mark.parametrize("font", FONTS)
def test_multi_bar_rests_are_counted(font):
    counts = [12, 1, 3, 48, 1, 5, 60, 7, 109]
    music = [bar(f'<multiRest num="{count}" block="true"/>' if count > 1 else HIGH) for count in counts]
    layout = find_layout(worn(engrave(MELODY, *music, bar("<mRest/>"), font=font), "blurred"))
    assert [each.count for system in layout.systems for each in system.bars] == [*counts, 1]


def test_multi_bar_rests_in_the_older_signs():
    music = [bar(f'<multiRest num="{count}" block="false"/>') for count in (2, 4, 7)]
    (system,) = find_layout(engrave(MELODY, bar(HIGH), *music, multiRestStyle="symbols")).systems
    assert [each.count for each in system.bars] == [1, 2, 4, 7]


def test_a_multi_bar_rest_without_a_number_is_doubted():
    layout = find_layout(
        engrave(MELODY, bar(HIGH), bar('<multiRest num="9" num.visible="false" block="true"/>'), bar(HIGH))
    )
    assert layout.doubts == ["system 1: its 2nd bar looks like a multi-bar rest, but no number could be read"]
