"""Telling one score from another, so that a plan never runs on the wrong one."""

from pathlib import Path
from typing import Any

from lxml import etree

from scorewright.editor.mscx.elements.walk import measures_of

# The name that ScoreBridge's plans and plugin look for.
TARGET_TAG = "scorebridgeTargetId"


def identity_of(path: Path, root: etree._Element) -> dict[str, Any]:
    tags = {tag.get("name"): tag.text or "" for tag in root.iterfind("Score/metaTag")}
    staves = root.findall("Score/Staff")
    return {
        "targetId": tags.get(TARGET_TAG, ""),
        "scoreName": path.stem,
        "title": tags.get("workTitle") or tags.get("movementTitle", ""),
        "numMeasures": len(measures_of(staves[0])) if staves else 0,
        "numStaves": len(staves),
    }
