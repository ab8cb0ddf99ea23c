"""The fit of the rhythm search's costs, on a page that MuseScore printed."""

from random import Random

import numpy as np
import pytest
from support.plans import plan
from support.printed_plans import printed_symbols

from scorewright.omr.assemble.common.costs import EXPORT_COSTS, Costs, fitted_context
from training.context.examples import count_habits, read_known, worn_examples
from training.context.fitting import Contest, contest_of, fit
from training.context.tally import tallied

TUNE = plan(*["C5/4. D5/8 E5/8 F5 G5/4", "3:2h{C5/8 D5 E5} r/8 F5/8 E5/2"] * 6)


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    return read_known(printed_symbols(tmp_path_factory.mktemp("context"), {"tune": TUNE})["tune"])


def contests(known, seed):
    examples = worn_examples(known[0], tallied(EXPORT_COSTS), Random(seed))
    return [contest for each in examples if (contest := contest_of(each, EXPORT_COSTS)[1])]


def test_habits_are_counted_by_place_in_the_beat(known):
    assert count_habits([known])["32 in simple"] == {"0": 6, "32": 6, "64": 6}


def test_the_seed_fixes_the_costs(known):
    assert fit(contests(known, 1)) == fit(contests(known, 1)) != fit(contests(known, 2))


def test_what_true_readings_do_gets_cheaper_than_what_their_rivals_do():
    costs = tallied(EXPORT_COSTS)
    fitted = fit([Contest(np.array([costs.more_hooks.parts, costs.fewer_hooks.parts]), np.zeros(2))] * 20)
    assert fitted.more_hooks < EXPORT_COSTS.more_hooks == EXPORT_COSTS.fewer_hooks < fitted.fewer_hooks
    assert fitted.overfull_bar == EXPORT_COSTS.overfull_bar


def test_the_shipped_file_has_every_cost():
    assert list(fitted_context()["costs"]) == list(Costs._fields)
