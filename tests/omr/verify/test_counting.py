"""Printed bar numbers, page numbers and rehearsal letters against our count, on pages that MuseScore printed."""

import copy
import itertools
import random

import pymupdf
import pytest
from PIL import Image
from support.counted_pages import is_bar_number, is_letter, is_page_number, proof_of, relabelled, without, word_at
from support.plans import plan
from support.printed_plans import printed_symbols
from support.proofreading import changed, reordered

from scorewright.core.workers import Workers
from scorewright.ingest.numbered.numbering import number_piece
from scorewright.ingest.preparing.inputs import read_inputs
from scorewright.omr.assemble.common.page_layout import layout_of
from scorewright.omr.assemble.page import read_page
from scorewright.pipeline.account.gathering import check
from scorewright.pipeline.api import draft, verify
from scorewright.pipeline.operations.correct import correct

PITCHES = [f"{step}{octave}" for octave in (4, 5) for step in "CDEFGAB"]


def melody(count, changes=None, seed=1):
    """Four bars a line."""
    dice = random.Random(seed)
    document = plan(*(" ".join(f"{pitch}/4" for pitch in dice.sample(PITCHES, 4)) for _ in range(count)))
    lines = {bar: {"starts": "line"} for bar in range(5, count + 1, 4)}
    return changed(changed(document, lines), changes or {})


def book():
    """Five pages of three lines, with a rehearsal letter on each."""
    document = melody(60, {bar: {"starts": "page"} for bar in (13, 25, 37, 49)})
    for entry, letter in zip(document["bars"][2::12], "ABCDE", strict=True):
        entry["s"] = f'!rehearsal:"{letter}" {entry["s"]}'
    return document


def part(rest):
    resting = {bar: {"s": None, "starts": None} for bar in range(3, 3 + rest)}
    document = melody(rest + 12, resting)
    return changed(document, {3: {"multirest": rest}, rest + 5: {"starts": "line"}})


WHOLE = {
    "pickup": melody(12, {1: {"s": "G4/4", "length": "pickup"}}),
    "counted pickup": melody(12, {1: {"s": "G4/4", "length": "free"}}),
    "split bar": melody(
        16, {4: {"s": "G4/2.", "length": "free", "repeat": "end"}, 5: {"s": "A4/4", "length": "pickup"}}
    ),
    "endings": melody(16, {6: {"volta": "1"}, 7: {"volta": "1", "repeat": "end"}, 8: {"volta": "2"}}),
    "movements": melody(20, {8: {"barline": "final"}, 9: {"movement": "Trio", "time": "2/2"}}),
    "rest": part(8),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("printed")


@pytest.fixture(scope="module")
def printed(folder):
    return printed_symbols(folder, {"book": book(), **WHOLE})


@pytest.fixture(
    scope="module",
    params=[(), (is_page_number, is_letter), (is_bar_number, is_letter), (is_bar_number, is_page_number)],
    ids=["all", "bar numbers", "page numbers", "letters"],
)
def pages(request, printed):
    """The book, with all its labels or with one kind alone."""
    return without(printed["book"], *request.param)


def picked(pages, numbers):
    return [pages[number - 1] for number in numbers]


def miscounts(proof):
    return [dispute for dispute in proof.disputes if dispute.kind == "bars"]


def test_whole_pages_and_an_excerpt_of_them_pass(pages):
    for own in (pages, pages[2:], pages[:2]):
        proof = proof_of(own)
        assert (miscounts(proof), proof.notes) == ([], [])


def test_a_missing_page_is_one_finding(pages):
    [found] = miscounts(proof_of(picked(pages, [1, 2, 4, 5])))
    assert (found.bar, found.cause) == (25, "missing page")
    assert "a page seems to be missing between page 2 and page 3" in found.plain


@pytest.mark.parametrize(
    ("numbers", "bar", "words"),
    [([1, 2, 2, 3, 4, 5], 25, "page 3 repeats page 2"), ([1, 2, 3, 2, 3, 4, 5], 37, "pages 4-5 repeat pages 2-3")],
)
def test_doubled_pages_are_one_finding(pages, numbers, bar, words):
    [found] = miscounts(proof_of(picked(pages, numbers)))
    assert (found.bar, len(found.later_bars) + 1) == (bar, 12 * (len(numbers) - 5))
    assert words in found.text


def test_swapped_pages_are_one_finding(pages):
    [found] = miscounts(proof_of(picked(pages, [1, 2, 4, 3, 5])))
    assert found.bar == 25
    assert '"pages: order 4,3"' in found.text


def test_any_order_of_pages_is_put_right(printed):
    orders = random.Random(3).sample(list(itertools.permutations(range(1, 6)))[1:], 12)
    for numbers in [(2, 1, 3, 4, 5), *orders]:
        [found] = miscounts(proof_of(picked(printed["book"], numbers)))
        named = [int(each) for each in found.plain.split("they go ")[1].split(";")[0].split(", ")]
        assert [numbers[n - 1] for n in named] == list(range(min(named), max(named) + 1)), numbers


def test_page_numbers_show_a_page_missing_before_a_movement_and_excuse_a_selection(printed):
    ending, opening = copy.deepcopy(printed["endings"] + printed["pickup"])
    for page, text in ((ending, "12"), (opening, "14")):
        page.words.append(word_at(page, text, 0.07 * page.width, 0.96 * page.height))
    [found] = miscounts(proof_of([ending, opening]))
    assert "the page numbers go from 12 to 14, though a new piece or movement starts there" in found.plain
    assert miscounts(proof_of(relabelled([ending, opening], is_page_number, {"12": "12", "14": "71"}.get))) == []


def test_a_page_with_no_label_is_known_again(printed):
    bare = without(printed["book"], is_bar_number, is_page_number, is_letter)
    assert [each.cause for each in miscounts(proof_of(picked(bare, [1, 2, 3, 2])))] == ["doubled page"]


def test_a_score_that_has_a_doubled_page_once_is_right(printed):
    proof = proof_of(picked(printed["book"], [1, 2, 2, 3, 4, 5]), book())
    assert miscounts(proof) == []
    assert [note.detail for note in proof.notes] == ["page 3 repeats page 2, and the score has that music once"]


def test_chosen_pages_are_said_to_be_chosen(pages):
    for numbers in ([1, 2, 4, 5], [1, 2, 4, 3, 5]):
        proof = proof_of(picked(pages, numbers), source_pages=numbers)
        [note] = proof.notes
        assert (miscounts(proof), note.severity, "chosen with --pages" in note.detail) == ([], "note", True)


@pytest.mark.parametrize("name", WHOLE)
def test_whole_music_passes(printed, name):
    assert sum(is_bar_number(page, word) for page in printed[name] for word in page.words) >= 2
    assert miscounts(proof_of(printed[name])) == miscounts(proof_of(printed[name], WHOLE[name])) == []


@pytest.mark.parametrize(("shift", "passes"), [(-1, True), (-2, True), (7, True), (1, False)])
def test_endings_and_repeats_are_counted_in_any_way(printed, shift, passes):
    pages = relabelled(printed["endings"], is_bar_number, lambda text: str(int(text) + shift * (int(text) > 8)))
    assert (miscounts(proof_of(pages)) == []) == passes


def test_an_excerpt_may_start_at_any_bar_without_saying_so(printed):
    pages = relabelled(printed["book"], is_bar_number, lambda text: str(int(text) + 56))
    assert miscounts(proof_of(pages)) == []


def test_one_misprinted_number_passes(printed):
    pages = relabelled(printed["book"], is_bar_number, lambda text: "71" if text == "17" else text)
    assert miscounts(proof_of(pages)) == []


@pytest.mark.parametrize("letters", ["GHKLM", "GHJKL", "ABACA"])
def test_letters_may_skip_i_and_j_or_name_a_form(printed, letters):
    pages = without(printed["book"], is_bar_number, is_page_number)
    assert miscounts(proof_of(relabelled(pages, is_letter, dict(zip("ABCDE", letters, strict=True)).get))) == []


@pytest.mark.parametrize("keeps_numbers", [True, False])
def test_fingerings_and_tuplet_figures_are_no_bar_numbers(printed, keeps_numbers):
    pages = copy.deepcopy(printed["book"]) if keeps_numbers else without(printed["book"], is_bar_number)
    dice = random.Random(2)
    for page in pages:
        for staff, x in itertools.product(page.staves, range(4, 100, 5)):
            text = dice.choice(["1", "2", "3", "4", "5", "12", "31"])
            page.words.append(word_at(page, text, staff.left + x * staff.space, staff.top - 2 * staff.space))
    assert miscounts(proof_of(pages, book())) == []


def test_numbers_that_outrun_the_count_in_every_line_are_one_finding(printed):
    pages = relabelled(printed["book"], is_bar_number, lambda text: str((int(text) - 1) * 3 // 2 + 1))
    [found] = miscounts(proof_of(without(pages, is_page_number, is_letter)))
    assert "28 bars too few in bars 1-56: barlines were probably missed" in found.plain


def test_numbered_exercises_pass(printed):
    pages = relabelled(printed["book"], is_bar_number, lambda text: str(int(text) // 4 + 1))
    assert miscounts(proof_of(pages)) == []


def test_numbers_over_every_fifth_bar_count_too(printed):
    pages = without(printed["book"], is_bar_number, is_page_number, is_letter)
    bars = [(page, s, bar) for page in pages for s in layout_of(read_page(page)) for bar in s.bars]
    for number, (page, system, bar) in list(enumerate(bars, 1))[4::5]:
        x, y = max(bar.left, system.header_right + 9), system.staves[0].top - 9
        page.words.append(word_at(page, str(number), x, y))
    assert miscounts(proof_of(pages)) == []
    assert [each.cause for each in miscounts(proof_of(picked(pages, [1, 2, 4, 5])))] == ["missing page"]


def test_a_missed_barline_is_one_finding_at_its_line(printed):
    pages = copy.deepcopy(printed["book"])
    staff = pages[1].staves[1]
    barlines = [
        s for s in pages[1].strokes if abs(s.start.y - staff.top) + abs(s.end.y - staff.bottom) < 0.3 * staff.space
    ]
    pages[1].strokes.remove(min((s for s in barlines if s.width > 0.15 * staff.space), key=lambda s: s.start.x))
    [found] = miscounts(proof_of(pages))
    assert (found.bar, found.later_bars) == (17, [18, 19])
    assert "1 bar too few in bars 17-19: a barline was probably missed" in found.text


def misread(pages, figure):
    pages = copy.deepcopy(pages)
    [glyph] = [glyph for glyph in pages[0].glyphs if glyph.name == "digit-8"]
    if figure:
        glyph.name = f"digit-{figure}"
    else:
        pages[0].glyphs.remove(glyph)
    return pages


@pytest.mark.parametrize(("figure", "amount"), [(3, "5 bars too few"), (9, "1 bar too many"), (None, "7 bars too few")])
def test_the_count_catches_a_wrong_multi_bar_rest(printed, figure, amount):
    [found] = miscounts(proof_of(misread(printed["rest"], figure)))
    assert found.bar == 3
    assert amount in found.plain
    assert found.text.endswith('should probably last 8 bars; `correct` with "bar 3: rest 8"')


@pytest.mark.parametrize("figure", [3, 9, None])
def test_a_score_that_has_the_rest_right_passes_though_the_figure_is_misread(printed, figure):
    proof = proof_of(misread(printed["rest"], figure), WHOLE["rest"])
    assert (proof.disputes, proof.unchecked) == ([], {})


def test_a_plan_that_miscounts_the_rest_has_one_finding(printed):
    shorter = reordered(changed(WHOLE["rest"], {3: {"multirest": 6}}), [*range(1, 9), *range(11, 21)])
    [found] = miscounts(proof_of(printed["rest"], shorter))
    assert "check the count of rests" in found.text


def test_verify_names_swapped_pages_of_a_file_and_its_remedy_works(printed, folder, tmp_path):
    with pymupdf.open(folder / "0.pdf") as document:
        document.select([0, 2, 1])
        document.save(tmp_path / "swapped.pdf")
    work = draft([tmp_path / "swapped.pdf"], output_dir=tmp_path / "work", instruments="flute").workdir
    [found] = verify(work).findings
    assert (found.bar, found.kind) == (13, "bars")
    correct(work, [found.message.split('"')[1]])
    draft([work], instruments="flute")
    assert verify(work).findings == []
    correct(work, ["page 3: skip"])
    draft([work], instruments="flute")
    proof = check(work).comparison.proof
    assert miscounts(proof) == []
    assert [note.detail.split(",")[0] for note in proof.notes] == ["a correction skips page 3"]


def test_files_that_pages_leaves_out_keep_their_numbers(tmp_path):
    for n in range(1, 5):
        Image.new("L", (60, 60 + n), 255).save(tmp_path / f"{n}.png")
    with Workers() as workers:
        inputs = read_inputs(sorted(tmp_path.iterdir()), "4,1,3", None, workers)
    assert [page.input_page for page in number_piece(inputs.manifest, []).pages] == [4, 1, 3]


def test_scans_show_a_missing_page_and_a_page_that_was_scanned_twice(printed, folder, tmp_path):
    scans = []
    with pymupdf.open(folder / "0.pdf") as document:
        for n, (number, dpi) in enumerate([(2, 250), (4, 250), (4, 290)]):
            page = document[number - 1]
            scans.append(tmp_path / f"{n}.png")
            page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY).save(scans[-1])
    work = draft(scans, output_dir=tmp_path / "work", instruments="flute").workdir
    missing, doubled = (each for each in verify(work).findings if each.kind == "bars")
    assert (missing.bar, doubled.bar) == (13, 25)
    assert "missing between page 1 and page 2: bar number 37 is printed where 25 is due" in missing.message
    assert "page 3 repeats page 2" in doubled.message
