"""Telling one score from another, so that an action list never runs on the wrong one."""

from pathlib import Path
from typing import Any

from scorewright.editor.mscx.elements.walk import measures_of
from scorewright.editor.mscx.file import ScoreFile

# The name that ScoreBridge's action lists and plugin look for.
TARGET_TAG = "scorebridgeTargetId"


def identity_of(file: ScoreFile) -> dict[str, Any]:
    tags = {tag.get("name"): tag.text or "" for tag in file.root.iterfind("Score/metaTag")}
    staves = file.root.findall("Score/Staff")
    return {
        "targetId": tags.get(TARGET_TAG, ""),
        "scoreName": Path(file.name).stem,
        "title": tags.get("workTitle") or tags.get("movementTitle", ""),
        "numMeasures": len(measures_of(staves[0])) if staves else 0,
        "numStaves": len(staves),
    }
