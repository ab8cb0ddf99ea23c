"""The texts that teach the workflow and the plan."""

import json
from importlib.resources import files
from typing import Literal

from scorewright.core.plan.schema import Plan
from scorewright.pipeline.results import Prose

Topic = Literal["workflow", "reference", "editing", "schema"]
SKILL_FILES = {"workflow": "SKILL.md", "reference": "reference.md", "editing": "editing.md"}


def guide(topic: Topic = "workflow") -> Prose:
    """Learn how to transcribe and edit. Read the workflow before writing a plan or a passage.

    Args:
        topic: workflow has all that most music needs; reference, every field and mark; editing, changing any MSCZ.
    """
    if topic == "schema":
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | Plan.model_json_schema()
        return Prose(content=json.dumps(schema, indent=1, ensure_ascii=False))
    text = skill_text(SKILL_FILES[topic])
    return Prose(content=text.split("---\n", 2)[-1].lstrip() if text.startswith("---") else text)


def skill_text(name: str) -> str:
    return files("scorewright.pipeline.skill").joinpath(name).read_text(encoding="utf-8")
