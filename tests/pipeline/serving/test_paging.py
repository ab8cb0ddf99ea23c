import json
import random
import re

import anyio
import pytest
from mcp import types
from support.converted_plans import mscz_file
from support.mcp_client import converse_in_process
from support.plans import plan, saved

from scorewright.core.errors import PlanError
from scorewright.pipeline import api
from scorewright.pipeline.serving import passage_pages
from scorewright.pipeline.serving.paging import MAX_CHARACTERS, Pager
from scorewright.pipeline.serving.replies import Reply, failure, json_reply, text_block


def length(reply):
    return sum(len(block.text) for block in reply.content if block.type == "text")


def cursor_in(reply):
    if reply.structured_content:
        return reply.structured_content.get("more", {}).get("cursor")
    found = re.search(r'read_more with cursor "(.*?)"', getattr(reply.content[-1], "text", ""))
    return found and found[1]


def pages_of(reply):
    async def follow():
        pager = Pager()
        pages = [pager.first_page(reply)]
        while cursor := cursor_in(pages[-1]):
            pages.append(await pager.read_more({"cursor": cursor}))
        return pages

    pages = anyio.run(follow)
    assert max(map(length, pages)) <= MAX_CHARACTERS
    return pages


def joined(one, other):
    if isinstance(one, dict):
        return one | {key: joined(one[key], value) if key in one else value for key, value in other.items()}
    return one + other


def random_value(dice, depth=0):
    kind = dice.choice(["number", "text", "list", "object"][: 4 if depth < 2 else 2])
    if kind == "list":
        return [{"bar": n, "message": "x" * dice.randrange(300)} for n in range(dice.choice([0, 3, 500]))]
    if kind == "object":
        return {f"staff {n}": random_value(dice, depth + 1) for n in range(dice.choice([0, 2, 6]))}
    return (
        dice.random() if kind == "number" else dice.choice(["é", '"', "\x01", "line\n"]) * dice.choice([0, 9, 31_000])
    )


@pytest.mark.parametrize("seed", range(10))
def test_the_pages_of_any_result_are_within_the_bound_and_add_up_to_it(seed):
    dice = random.Random(seed)
    data = {"status": "pass"} | {f"field {n}": random_value(dice) for n in range(5)}
    whole = {}
    for page in pages_of(json_reply(data)):
        own = json.loads(page.content[0].text)
        assert own.pop("status") == "pass"
        own.pop("more", None)
        whole = joined(whole, own)
    assert whole | {"status": "pass"} == data


def test_short_fields_are_on_the_first_page_which_names_the_fields_that_go_on():
    first = pages_of(json_reply({"findings": ["x" * 99] * 900, "status": "pass", "bars": 3}))[0].structured_content
    assert (first["bars"], first["more"]["fields"]) == (3, ["findings"])


def test_a_long_failure_is_cut_between_lines_and_pictures_stay_with_their_captions():
    lines = [f"bar {n}: too long" for n in range(5000)]
    pages = pages_of(failure(PlanError("a.json: has errors", lines)))
    assert [line for page in pages for line in page.content[0].text.splitlines()][1:] == lines
    assert all(page.is_error for page in pages)
    pair = [text_block("c" * 20_000), types.ImageContent(type="image", data="", mime_type="image/png")]
    assert [[block.type for block in page.content][:2] for page in pages_of(Reply(content=pair * 2))] == [
        ["text", "image"]
    ] * 2


def test_a_client_reads_on_until_the_file_changes(tmp_path):
    source = saved(tmp_path, plan(*["C4/8 D4 E4 F4 G4 A4 B4 C5"] * 900))

    async def conversation(client):
        first = await client.call_tool("score_inspect", {"input_path": str(source), "bars": "1-"})
        second = await client.call_tool("read_more", {"cursor": cursor_in(first)})
        saved(tmp_path, plan("C4/1"))
        stale = await client.call_tool("read_more", {"cursor": cursor_in(first)})
        return first, second, stale, await client.call_tool("read_more", {"cursor": "guessed"})

    first, second, stale, unknown = converse_in_process(conversation)
    assert [bar["bar"] for page in (first, second) for bar in page.structured_content["bars"]] == [*range(1, 901)]
    assert (stale.is_error, "has changed since the first page" in stale.content[0].text) == (True, True)
    assert (unknown.is_error, "no page is held" in unknown.content[0].text) == (True, True)


@pytest.fixture(scope="module")
def score(tmp_path_factory):
    """Every barline but each fourth is crossed by a slur and a tie, and the key changes half way."""
    phrase = ["(C4/4 D4 E4 F#4~", "F4/4 G4 A4 B4~", "B4/4 A4 G4 F4~", "F4/4 E4 D4 C4)"]
    document = plan(*phrase * 10)
    document["bars"][20]["key"] = -3
    return mscz_file(tmp_path_factory.mktemp("score") / "a.mscz", document)


def test_each_page_of_a_passage_is_a_passage_that_can_be_written_back(score, monkeypatch):
    monkeypatch.setattr(passage_pages, "ROOM", 600)
    before = api.read_passage(score).passage

    async def conversation(client):
        pages, bars = [], "2-39"
        while bars:
            page = (await client.call_tool("read_passage", {"input_path": str(score), "bars": bars})).structured_content
            written = await client.call_tool("write_passage", {"input_path": str(score), "passage": page})
            assert written.structured_content["changed"] == ""
            pages.append(page["passage"])
            bars = page.get("remaining")
        return pages

    pages = converse_in_process(conversation)
    assert [bar["bar"] for page in pages for bar in page["bars"]] == [*range(2, 40)]
    assert max(len(json.dumps(page)) for page in pages) <= 600
    assert {page["in_force"]["key"] for page in pages} == {0, -3}
    assert any("crossing" in page for page in pages[1:-1])
    assert api.read_passage(score).passage == before


def test_a_bar_that_is_too_long_by_itself_is_refused_with_the_way_round(score, monkeypatch):
    monkeypatch.setattr(passage_pages, "ROOM", 50)
    reply = converse_in_process(lambda client: client.call_tool("read_passage", {"input_path": str(score)}))
    assert (reply.is_error, "choose fewer `staves`" in reply.content[0].text) == (True, True)
