"""The review page in the real Chromium."""

import json
import shlex

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from support.browser import chromium
from support.plans import compiled, plan, saved
from support.proofreading import SONG, changed

from scorewright.core.errors import UsageError
from scorewright.pipeline.api import review, verify
from scorewright.pipeline.proofreading.playback import bar_sounds

MARKUP = "</script><img src=x onerror=\"document.title='run'\"> & <b>"
# Records the pitch of every tone that the page starts.
LISTEN = """
window.heard = [];
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) {
  heard.push(Math.round(69 + 12 * Math.log2(this.frequency.value / 440)));
  start.call(this, when);
};
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def texts(browser, selector):
    return [element.text for element in browser.find_elements(By.CSS_SELECTOR, selector)]


def test_a_musician_goes_through_the_doubts_by_keyboard(browser, work):
    page = review(work)
    assert (page.output_path, page.confirmed, page.doubted) == (work / "review.html", 6, 2)
    browser.get(page.output_path.as_uri())
    browser.execute_script(LISTEN)
    assert texts(browser, "#doubts b") == ["Bar 1, Flute", "Bar 6, Piano, staff 1"]
    assert texts(browser, "#doubts .chosen .reason") == ["beat 3: the page has F sharp, the score A"]
    assert texts(browser, "h3") == ["Bars 1-4 · page 1, system 1", "Bars 5-8 · page 1, system 2"]
    assert browser.execute_script("return [...document.images].map((image) => image.naturalWidth > 0)") == [True] * 6
    source, result = (ring.rect for ring in browser.find_elements(By.CSS_SELECTOR, "#closeup .ring.chosen"))
    frame = browser.find_element(By.ID, "closeup").rect
    assert frame["x"] < source["x"] < frame["x"] + frame["width"] / 2 < result["x"] < frame["x"] + frame["width"]
    assert all(frame["y"] < ring["y"] < frame["y"] + frame["height"] for ring in (source, result))

    press(browser, "s")
    assert browser.execute_script("return heard.splice(0)") == [74, 76, 81, 79, 81]
    press(browser, "j", "x", Keys.ARROW_RIGHT, Keys.ARROW_RIGHT)
    assert (texts(browser, "#play"), texts(browser, "#doubts .chosen")) == (["Play bar 8"], [])
    press(browser, Keys.SPACE)
    assert sorted(browser.execute_script("return heard")) == [35, 47, 66, 71, 74, 74]
    press(browser, "k")
    assert texts(browser, "#doubts .chosen b") == ["Bar 6, Piano, staff 1"]
    browser.find_element(By.CSS_SELECTOR, 'main .bar[data-bar="7"]').click()
    assert texts(browser, "#play") == ["Play bar 7"]

    browser.find_element(By.CSS_SELECTOR, "#dismiss summary").click()
    *command, ids = shlex.split(texts(browser, "#dismiss code")[0])
    assert command == ["pipeline", "verify", "work", "--dismiss"]
    assert [each.bar for each in verify(work, dismiss=ids).findings] == [1]
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert browser.get_log("browser") == []


def test_the_close_up_of_a_doubt_is_of_its_own_staff(browser, work):
    saved(work, changed(SONG, {2: {"doubt": {"fl": "faint", "pf.2": "blotted"}}}))
    browser.get(review(work).output_path.as_uri())
    scrolled = "return [...document.querySelectorAll('#closeup .window')].map((frame) => frame.scrollTop)"
    top = browser.execute_script(scrolled)
    press(browser, "j")
    assert texts(browser, "#closeup figcaption") == [f"{name} · Bar 2, Piano, staff 2" for name in ("Page", "Score")]
    assert [lower - upper > 100 for upper, lower in zip(top, browser.execute_script(scrolled), strict=True)] == [
        True
    ] * 2


def test_text_of_the_score_stays_text(browser, work, tmp_path):
    document = json.loads((work / "plan.json").read_text()) | {"title": MARKUP}
    document["parts"][0] |= {"name": MARKUP, "instrument": "flute"}
    words = MARKUP.replace("'", "")
    document = changed(document, {8: {"doubt": MARKUP, "fl": f"D5/2.'{words}'!fermata!text'{words}'"}})
    browser.get(review(work, plan=saved(tmp_path, document), output_path=tmp_path / "page.html").output_path.as_uri())
    assert (browser.title, texts(browser, "h1")) == (f"Review of {MARKUP}", [MARKUP])
    assert texts(browser, "#doubts li:last-child b") == [f"Bar 8, {MARKUP}"]
    reasons = texts(browser, "#doubts .reason")
    assert MARKUP in reasons
    assert any(f"the page has no “{words}”" in reason for reason in reasons)
    assert browser.execute_script("return [...document.images].map((image) => image.naturalWidth > 0)") == [True] * 6
    assert browser.get_log("browser") == []


def test_the_page_never_replaces_another_kind_of_file(work):
    with pytest.raises(UsageError, match=r"ends in \.html"):
        review(work, output_path=work / "plan.json")


def test_a_bar_is_played_at_its_tempo_and_sounding_pitch():
    clarinet = [{"id": "s", "name": "Clarinet in Bb"}]
    document = plan({"tempo": "4=60", "s": "D4/4~ D4 E4/2~"}, {"tempo": "2=60", "s": "E4/2 r"}, parts=clarinet)
    sounds = [
        (bar.seconds, [(t.start, t.length, t.key) for t in bar.tones]) for bar in bar_sounds(compiled(document).score)
    ]
    assert sounds == [(4, [(0, 2, 60), (2, 2, 62)]), (2, [(0, 1, 62)])]
