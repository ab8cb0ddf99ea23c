"""Slips in figured bass and fingerings, against pages that MuseScore printed from the right plan."""

import pytest
from support.plans import plan
from support.proofreading import changed, findings, prepared

SONATA = plan(
    "C3/4!figures^'#' D3!figures^'6 5' E3 F3!figures^'b7'",
    ["G2/1!figures'4'", "@3 !figures'3'"],
    "C3/4!finger:1 D3!finger:2 E3 F3!string:2",
    "C3/1'Amen'",
    parts=[{"id": "s", "instrument": "cello"}],
)


@pytest.fixture(scope="module")
def workdir(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("figures"), SONATA)


def test_the_right_plan_has_no_finding_whichever_side_its_signs_are_on(workdir, tmp_path):
    respelt = changed(SONATA, {1: {"s": "C3/4!figures'#' D3!figures'(6 5)' E3 F3!figures'7b'"}})
    respelt = changed(respelt, {2: {"s": ["G2/1!figures'4'", "@2 !figures'4' @3 !figures'3'"]}})
    assert findings(workdir, tmp_path, SONATA) == findings(workdir, tmp_path, respelt) == []


@pytest.mark.parametrize(
    ("bar", "text", "words"),
    [
        (1, "C3/4!figures'#' D3!figures'6 4' E3 F3!figures'b7'", "the figures '6 5', and the plan '6 4'"),
        (1, "C3/4!figures'#' D3!figures'6 5' E3 F3!figures'7'", "the figures 'b7', and the plan '7'"),
        (1, "C3/4!figures'#' D3 E3!figures'6 5' F3!figures'b7'", "on beat 2, and the plan on beat 3"),
        (1, "C#3/4!figures'#' D3!figures'6 5' E3 F3!figures'b7'", "C#3"),
        (2, "G2/1!figures'4'", "the page has the figures '3', which the plan lacks"),
        (4, "C3/1'Amen'!figures'6'", "the plan has the figures '6', which the page lacks"),
        (3, "C3/4!finger:1 D3!finger:3 E3 F3!string:2", "the page has the fingering 2, and the plan 3"),
        (3, "C3/4 D3!finger:2 E3 F3!string:2", "the page has the fingering 1, which the plan lacks"),
        (4, "C3/1'Amen'!finger:4", "the plan has the fingering 4, which the page lacks"),
    ],
)
def test_a_slip_is_a_finding(workdir, tmp_path, bar, text, words):
    ((found_bar, _, _, message),) = findings(workdir, tmp_path, changed(SONATA, {bar: {"s": text}}))
    assert found_bar == bar
    assert words in message
