"""Making the MSCZ, then opening it again to see what it holds and how it lies on the page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from scorewright.core.archive import read_score_xml
from scorewright.core.errors import ProgramError
from scorewright.core.files import hidden_folder, write_atomically
from scorewright.core.findings import Finding
from scorewright.core.musicxml.read import read_musicxml
from scorewright.core.musicxml.write import A4_PAGE, write_musicxml
from scorewright.core.progress import cancelled_by, report_progress
from scorewright.core.score.compare import Loss, lost_in, missing_from
from scorewright.core.score.model import Score
from scorewright.editor.audit import audit_parts
from scorewright.editor.building.adapt import adapt_for_musescore
from scorewright.editor.building.fitting import Breaks, breaks_in, fit_lines
from scorewright.editor.building.frames import set_frames
from scorewright.editor.building.mscx import measures_by_staff
from scorewright.editor.building.notation import restore_notation
from scorewright.editor.building.style import set_style, style_of
from scorewright.editor.finish import apply_techniques, set_instruments, set_meta_tag
from scorewright.editor.gate import Output
from scorewright.editor.mscore import MuseScore
from scorewright.editor.mscx.read import read_mscx
from scorewright.editor.mscz import editing_mscz, format_version
from scorewright.editor.saved_parts import read_parts

# Beyond this and a tenth of all, the result is no score to hand over with a list.
_MOST_NOTES_LOST = 20
_STEPS = 3
# These change how the music is drawn, and neither what is read nor what is heard.
_LOOKS_ONLY = ("beaming", "a chord's division", "the hiding of a tuplet", "the metre's sign")


@dataclass(frozen=True)
class BuiltScore:
    # The MusicXML that MuseScore was given.
    musicxml: Path
    # What the saved file lacks or has changed.
    losses: Sequence[Loss] = ()
    layout_note: str = ""

    @property
    def dropped(self) -> list[str]:
        return [str(loss) for loss in self.losses]

    @property
    def findings(self) -> list[Finding]:
        return [_finding(loss) for loss in self.losses]


def build_mscz(
    score: Score, output: Output, musescore: MuseScore, meta_tags: Mapping[str, str] | None = None
) -> BuiltScore:
    """The output is written only once the new file has been opened and found to hold the score's bars and staves."""
    target, reworded = output.path, adapt_for_musescore(score)
    xml = write_musicxml(score)
    with output.writing() as draft:
        source = draft.with_suffix(".musicxml")
        write_atomically(source, xml)
        try:
            report_progress(0, _STEPS, "MuseScore is importing the score")
            musescore.convert(source, draft, strict=False)
            _finish(draft, score, meta_tags or {})
            report_progress(1, _STEPS, "Opening the result to check it")
            reopened, breaks = _reopen(draft, musescore)
            _require_whole(reopened, score, target)
            audited = audit_parts(read_parts(read_score_xml(draft)), [part.instrument for part in score.parts])
            report_progress(2, _STEPS, "Fitting the lines to the page")
            layout_note = fit_lines(draft, score, breaks, musescore)
        except ProgramError as error:
            message = str(error).replace(str(source), str(target)).replace(str(draft), str(target))
            raise ProgramError(message, error.details) from None
        report_progress(_STEPS, _STEPS, "Done")
    kept = hidden_folder(target.absolute().parent) / f"{target.stem}.musicxml"
    with cancelled_by(None):
        write_atomically(kept, xml, like=target)
    # Ranges are the plan's own to warn of.
    sounds = [Loss(each.message, None, set()) for part in audited for each in part.findings if each.kind != "range"]
    return BuiltScore(kept, [*lost_in(reopened, score), *sounds, *reworded], layout_note)


def _finding(loss: Loss) -> Finding:
    first, *later = sorted(loss.bars) or [0]
    what = f"the {loss.what[1:].replace('-', ' ')} sign" if loss.what.startswith("!") else loss.what
    return Finding(
        f"MuseScore dropped or changed {loss.what}" if first else loss.what,
        first or None,
        loss.part.staff_ids[0] if loss.part else None,
        severity="note" if loss.what.startswith(_LOOKS_ONLY) else "warning",
        kind="dropped",
        source="musescore",
        plain=f"MuseScore dropped or changed {what}" if first else "",
        staff=loss.part.first_staff + 1 if loss.part else None,
        later_bars=tuple(later),
    )


def _finish(draft: Path, score: Score, meta_tags: Mapping[str, str]) -> None:
    instruments = [part.instrument for part in score.parts]
    with editing_mscz(draft) as root:
        set_instruments(root, instruments)
        if format_version(root) == 3:
            measures = measures_by_staff(root)
            if [len(staff) for staff in measures] != [len(score.bars)] * score.staff_count:
                raise ProgramError(f"{draft}: MuseScore did not keep every bar and staff; build to .musicxml instead")
            set_frames(root, score, measures, (score.page or A4_PAGE).staff_space)
            restore_notation(root, score, measures)
        apply_techniques(root, instruments)
        for name, value in meta_tags.items():
            set_meta_tag(root, name, value)
    set_style(draft, style_of(score))


def _reopen(draft: Path, musescore: MuseScore) -> tuple[Score, Breaks]:
    """What MuseScore keeps of the file when it saves it again, and where it breaks the lines."""
    again, exported = draft.with_suffix(".again.mscz"), draft.with_suffix(".again.musicxml")
    musescore.convert_many(draft, [again, exported], strict=False)
    root, xml = read_score_xml(again), read_score_xml(exported)
    # Version 3's export loses things that the file has; version 4's file format moves with every release.
    score = read_mscx(root, str(draft)).score if format_version(root) == 3 else read_musicxml(xml, str(draft))[0]
    return score, breaks_in(xml)


def _require_whole(reopened: Score, score: Score, target: Path) -> None:
    def shape(other: Score) -> tuple[int, list[int]]:
        return len(other.bars), [len(part.clefs) for part in other.parts]

    if shape(reopened) != shape(score):
        raise ProgramError(f"{target}: MuseScore did not keep every bar and staff; build to .musicxml instead")
    if score.note_count - reopened.note_count > max(_MOST_NOTES_LOST, score.note_count // 10):
        raise ProgramError(
            f"{target}: MuseScore kept only {reopened.note_count} of {score.note_count} notes; build to .musicxml",
            missing_from(reopened, score)[:5],
        )
