"""A `Score` from whatever holds one: a MuseScore file, MusicXML, a plan, or a file that only MuseScore reads."""

from dataclasses import dataclass, field
from pathlib import Path

from scorewright.core.errors import InputError
from scorewright.core.musicxml.read import read_musicxml
from scorewright.core.plan.schema import PlanBar
from scorewright.core.ranges import name_bars
from scorewright.core.score.model import Score
from scorewright.core.storage.archive import SCORE_SUFFIXES
from scorewright.editor.live.sync import catch_up_with_editor
from scorewright.editor.mscx.document import ScoreDocument
from scorewright.editor.mscx.elements.walk import Element
from scorewright.editor.mscx.file import KNOWN_VERSIONS, format_version, load_file
from scorewright.editor.musescore.locate import find_musescore
from scorewright.editor.outputs.convert import OTHER_INPUT_SUFFIXES, read_as_imported
from scorewright.pipeline.inputs.plans import open_plan


@dataclass(frozen=True)
class ReadScore:
    score: Score
    format: str
    # What the file has and `score` lacks.
    not_read: list[str]
    # The file's own properties, such as the program that saved it.
    metadata: dict[str, str] = field(default_factory=dict)


def read_any_score(path: Path, musescore: str | None = None) -> ReadScore:
    if path.is_dir() or path.suffix.lower() == ".json":
        return _read_plan(path)
    if path.suffix.lower() in OTHER_INPUT_SUFFIXES:
        return _read_through_musescore(path, path.suffix.lower()[1:], musescore)
    if path.suffix.lower() not in SCORE_SUFFIXES and path.exists():
        raise InputError(f"{path}: is neither a score ({', '.join(SCORE_SUFFIXES)}, .mid) nor a plan; name one")
    catch_up_with_editor(path)
    file = load_file(path, any_format=True)
    root = file.root
    if root.tag != "museScore":
        score, not_read = read_musicxml(root, str(path), PlanBar.model_fields)
        return ReadScore(score, f"MusicXML {root.get('version', '1.0')}", not_read, _musicxml_metadata(root))
    kind = f"MuseScore {root.get('version')}"
    if format_version(root) not in KNOWN_VERSIONS:
        return _read_through_musescore(path, kind, musescore)
    document = ScoreDocument(file)
    tags = {tag.get("name", ""): tag.text for tag in root.iterfind("Score/metaTag")}
    metadata = _not_empty({"software": root.findtext("programVersion"), **tags})
    return ReadScore(document.score, kind, list(document.not_read), metadata)


def _read_plan(path: Path) -> ReadScore:
    _, _, compiled = open_plan(path)
    not_read = [f"not written yet: {name_bars(set(compiled.unwritten))}"] if compiled.unwritten else []
    if compiled.errors:
        not_read.append(f"what has errors ({len(compiled.errors)}; see `validate`)")
    return ReadScore(compiled.score, "plan", not_read)


def _read_through_musescore(path: Path, kind: str, musescore: str | None) -> ReadScore:
    document = ScoreDocument(read_as_imported(find_musescore(musescore), path))
    return ReadScore(document.score, f"{kind}, as MuseScore imports it", list(document.not_read))


def _musicxml_metadata(root: Element) -> dict[str, str]:
    names = ("software", "encoding-date", "encoder", "source", "movement-number", "movement-title")
    return _not_empty({e.tag: e.text for head in root.xpath("*[not(self::part)]") for e in head.iter(*names)})


def _not_empty(values: dict[str, str | None]) -> dict[str, str]:
    return {name: text[:200] for name, value in values.items() if (text := " ".join((value or "").split()))}
