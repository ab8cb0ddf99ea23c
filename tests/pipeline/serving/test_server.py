"""The server as a client starts it, through a real MCP client over stdio."""

import json
from pathlib import Path

import pytest
from support.mcp_client import converse
from support.programs import real_musescore

from scorewright.core.storage.archive import read_score_xml
from scorewright.pipeline.operations.setup import guide

DEMO = Path(__file__).parents[3] / "demos" / "first_score"


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}])
def test_pages_in_and_a_score_out(tmp_path, options):
    real_musescore()
    work, progress = str(tmp_path / "work"), []

    async def heard(done, total, _message):
        progress.append((done, total))

    async def conversation(client):
        patch = (DEMO / "plan.json").read_text()
        return [
            await client.call_tool("score_transcribe", {"input_path": str(DEMO / "lamplight.pdf"), "output_dir": work}),
            await client.call_tool("score_view", {"workdir": work, "bars": [1, 2]}),
            await client.call_tool("score_apply_patch", {"input_path": work, "patch": patch}),
            await client.call_tool(
                "score_finalize", {"score_path": work, "output_dir": str(tmp_path)}, progress_callback=heard
            ),
        ]

    prepared, viewed, patched, built = converse(conversation, **options)
    assert [reply.structured_content["status"] for reply in (prepared, patched, built)] == [
        "awaiting_agent",
        "pass",
        "pass",
    ]
    assert json.loads(built.content[0].text) == built.structured_content
    assert ("image" in [block.type for block in viewed.content], viewed.structured_content) == (True, None)
    assert (
        len(read_score_xml(tmp_path / "Lamplight.mscz").findall(".//Note")) == built.structured_content["notes"] == 84
    )
    assert progress[-1][0] == progress[-1][1]


def test_errors_reach_the_agent_as_text(tmp_path):
    calls = [
        ("score_view", {"workdir": str(tmp_path), "bar": 3}, "bar: unknown argument; did you mean bars?"),
        ("score_validate", {}, "input_path: Field required"),
        ("score_validate", {"input_path": str(tmp_path)}, "there is no plan yet"),
        ("score_apply_patch", {"input_path": str(tmp_path), "patch": "{"}, "not JSON at line 1"),
        ("score_apply_patch", {"input_path": str(tmp_path), "patch": {"titel": ""}}, "did you mean title"),
        ("score_build", {}, "did you mean"),
    ]

    async def conversation(client):
        return [await client.call_tool(name, arguments) for name, arguments, _ in calls]

    for reply, (*_, expected) in zip(converse(conversation), calls, strict=True):
        assert reply.is_error
        assert expected in reply.content[0].text


def test_the_tools_are_few_and_the_guide_is_served():
    async def conversation(client):
        texts = [
            (await client.get_prompt("transcribe")).messages[0].content.text,
            (await client.read_resource("scorewright://guide")).contents[0].text,
            (await client.call_tool("score_guide", {})).content[0].text,
        ]
        return (await client.list_tools()).tools, texts

    tools, texts = converse(conversation)
    assert texts == [guide().text()] * 3
    assert len(tools) <= 40
    assert sum(len(tool.model_dump_json(exclude_none=True)) for tool in tools) <= 40_000
    assert all(field["description"] for tool in tools for field in tool.input_schema["properties"].values())
