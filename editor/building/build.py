"""Making the MSCZ, then opening it again to see what it holds and how it lies on the page."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from scorewright.core.archive import read_score_xml
from scorewright.core.errors import ProgramError
from scorewright.core.files import hidden_folder, write_atomically
from scorewright.core.musicxml.read import read_musicxml
from scorewright.core.musicxml.write import A4_PAGE, write_musicxml
from scorewright.core.progress import report_progress
from scorewright.core.ranges import name_bars
from scorewright.core.score.compare import missing_from
from scorewright.core.score.model import Score
from scorewright.editor.audit import audit_parts
from scorewright.editor.building.adapt import adapt_for_musescore
from scorewright.editor.building.frames import set_frames
from scorewright.editor.building.mscx import measures_by_staff
from scorewright.editor.building.notation import restore_notation
from scorewright.editor.building.reading import export_musicxml
from scorewright.editor.building.style import set_style, style_of
from scorewright.editor.finish import apply_techniques, set_instruments, set_meta_tag
from scorewright.editor.mscore import MuseScore
from scorewright.editor.mscz import editing_mscz, format_version
from scorewright.editor.saved_parts import read_parts

# Staff sizes tried in turn, with tight spacing, until the plan's lines and pages hold.
FITTING_SCALES = (1.0, 0.93, 0.86, 0.79, 0.72)
# Beyond this and a tenth of all, the result is no score to hand over with a list.
_MOST_NOTES_LOST = 20
_STEPS = 3


@dataclass(frozen=True)
class BuiltScore:
    # The MusicXML that MuseScore was given.
    musicxml: Path
    # What the saved file lacks or has changed.
    dropped: list[str]
    layout_note: str


def build_mscz(
    score: Score, target: Path, musescore: MuseScore, meta_tags: Mapping[str, str] | None = None
) -> BuiltScore:
    """`target` is replaced only once the new file has been opened and found to hold the score's bars and staves."""
    reworded = adapt_for_musescore(score)
    folder = hidden_folder(target.absolute().parent)
    kept, xml = folder / f"{target.stem}.musicxml", write_musicxml(score)
    write_atomically(kept, xml)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        source, draft = Path(scratch, kept.name), Path(scratch, f"{target.stem}.mscz")
        write_atomically(source, xml)
        try:
            report_progress(0, _STEPS, "MuseScore is importing the score")
            musescore.convert(source, draft, strict=False)
            restored = _finish(draft, score, meta_tags or {})
            report_progress(1, _STEPS, "Opening the result to check it")
            reopened = _reopen(draft, musescore)
            _require_whole(reopened, score, target)
            audited = audit_parts(read_parts(read_score_xml(draft)), [part.instrument for part in score.parts])
            report_progress(2, _STEPS, "Fitting the lines to the page")
            layout_note = _fit(draft, score, reopened, musescore)
        except ProgramError as error:
            message = str(error).replace(str(source), str(target)).replace(str(draft), str(target))
            raise ProgramError(message, error.details) from None
        draft.replace(target)
    report_progress(_STEPS, _STEPS, "Done")
    unexported = tuple(f"!{name} " for name in restored)
    dropped = [line for line in missing_from(reopened, score) if not line.startswith(unexported)]
    # Ranges are the plan's own to warn of.
    dropped += [finding.message for part in audited for finding in part.findings if finding.kind != "range"]
    return BuiltScore(kept, dropped + reworded, layout_note)


def _finish(draft: Path, score: Score, meta_tags: Mapping[str, str]) -> list[str]:
    instruments = [part.instrument for part in score.parts]
    restored = []
    with editing_mscz(draft) as root:
        set_instruments(root, instruments)
        if format_version(root) == 3:
            measures = measures_by_staff(root)
            if [len(staff) for staff in measures] != [len(score.bars)] * score.staff_count:
                raise ProgramError(f"{draft}: MuseScore did not keep every bar and staff; build to .musicxml instead")
            set_frames(root, score, measures, (score.page or A4_PAGE).staff_space)
            restored = restore_notation(root, score, measures)
        apply_techniques(root, instruments)
        for name, value in meta_tags.items():
            set_meta_tag(root, name, value)
    set_style(draft, style_of(score))
    return restored


def _reopen(draft: Path, musescore: MuseScore) -> Score:
    return read_musicxml(export_musicxml(draft, read_score_xml(draft), draft.parent, musescore), str(draft))[0]


def _require_whole(reopened: Score, score: Score, target: Path) -> None:
    def shape(other: Score) -> tuple[int, list[int]]:
        return len(other.bars), [len(part.clefs) for part in other.parts]

    if shape(reopened) != shape(score):
        raise ProgramError(f"{target}: MuseScore did not keep every bar and staff; build to .musicxml instead")
    repeats_bars = any(staff_bar.repeats_bar for bar in score.bars for staff_bar in bar.staves)
    if not repeats_bars and score.note_count - reopened.note_count > max(_MOST_NOTES_LOST, score.note_count // 10):
        raise ProgramError(
            f"{target}: MuseScore kept only {reopened.note_count} of {score.note_count} notes; build to .musicxml",
            missing_from(reopened, score)[:5],
        )


def _fit(draft: Path, score: Score, engraved: Score, musescore: MuseScore) -> str:
    """Where the plan's lines or pages overflow a little, tighten and shrink until they hold."""
    strays = _stray_breaks(score, engraved)
    if not strays:
        return ""
    original = draft.read_bytes()
    for scale in FITTING_SCALES:
        set_style(draft, style_of(score, scale, tight=True))
        if not _stray_breaks(score, _reopen(draft, musescore)):
            return f"the staves are at {scale:.0%} of their size, so that the lines break as planned" * (scale < 1)
    draft.write_bytes(original)
    return f"MuseScore needs more room than the plan's lines and pages give, and also breaks before {name_bars(strays)}"


def _stray_breaks(score: Score, engraved: Score) -> set[int]:
    """Breaks that MuseScore added. None count if the plan leaves most of the breaking to it."""
    planned = [bar.number for bar in score.bars if bar.starts or bar.movement is not None]
    lines = [bar.number for bar in engraved.bars if bar.starts]
    spans = pairwise([1, *planned, len(score.bars) + 1])
    if not any(bar.starts for bar in score.bars) or any(
        sum(start < n < end for n in lines) > 1 for start, end in spans
    ):
        return set()
    planned_pages = {bar.number for bar in score.bars if bar.starts == "page"}
    pages = {bar.number for bar in engraved.bars if bar.starts == "page"}
    spills = pages - planned_pages if planned_pages or (len(pages) == 1 and pages <= set(lines[-2:])) else set()
    return set(lines) - set(planned) | spills
