"""Making the MSCZ, then having MuseScore open and save it, to see what it holds and how it lies on the page."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from pathlib import Path

from scorewright.core.comparing.losses import Loss, lost_in
from scorewright.core.findings import Finding
from scorewright.core.progress import report_progress
from scorewright.core.score.model import Score
from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.edits.gate import Output
from scorewright.editor.mscx.elements.walk import Element
from scorewright.editor.mscx.file import format_version
from scorewright.editor.musescore.contents import POSITIONS_SUFFIX
from scorewright.editor.musescore.program import MuseScore, naming_in_failures
from scorewright.editor.outputs.building.adapt import adapt_for_musescore
from scorewright.editor.outputs.building.checking import read_saved, require_whole
from scorewright.editor.outputs.building.fitting import fit_lines, needs_fitting, tighten_unseen
from scorewright.editor.outputs.building.version_4 import finish_version_4
from scorewright.editor.outputs.building.writing import packed, write_mscx

_STEPS = 3
# These change how the music is drawn, and neither what is read nor what is heard.
_LOOKS_ONLY = ("beaming", "stems", "a chord's division", "the hiding of a tuplet", "the metre's sign", "a maxima")
_NOT_OPENED = Finding(
    "the score was not opened in MuseScore, which is not installed, so its lines may break otherwise than planned; "
    "`pipeline doctor` says how to get it",
    severity="note",
    kind="unopened",
    source="musescore",
    plain="the score was not opened in MuseScore, so its lines may break otherwise than on the pages",
)


@dataclass(frozen=True)
class BuiltScore:
    # What the saved file lacks or has changed.
    losses: Sequence[Loss] = ()
    layout_note: str = ""
    is_unopened: bool = False

    @property
    def dropped(self) -> list[str]:
        return [str(loss) for loss in self.losses]

    @property
    def findings(self) -> list[Finding]:
        findings = [_finding(loss) for loss in self.losses]
        return [*findings, _NOT_OPENED] if self.is_unopened else findings


def build_mscz(
    score: Score, output: Output, musescore: MuseScore | None, meta_tags: Mapping[str, str] | None = None
) -> BuiltScore:
    """Changes `score`. The output is written only once the new file has been found to hold its bars and staves.

    With no MuseScore, the file is compared as we read it ourselves.
    """
    report_progress(0, _STEPS, "Writing the score")
    adapted = adapt_for_musescore(score)
    root = write_mscx(score, adapted.halves, meta_tags or {})
    with output.writing() as draft, naming_in_failures(output.path, draft.parent):
        draft.write_bytes(packed(root))
        if musescore:
            saved, layout_note = _open_and_save(draft, root, score, musescore)
        else:
            saved, layout_note = read_saved(root, str(draft)), ""
            require_whole(saved, score, draft)
            tighten_unseen(draft, score)
        losses = [*lost_in(saved, score), *adapted.losses]
        report_progress(_STEPS, _STEPS, "Done")
    return BuiltScore(losses, layout_note, is_unopened=not musescore)


def _open_and_save(draft: Path, written: Element, score: Score, musescore: MuseScore) -> tuple[Score, str]:
    """Returns what MuseScore saved, and what is to be said of the layout.

    MuseScore 3's copy is only compared, since it has lost what version 4 needs to know the instruments.
    """
    report_progress(1, _STEPS, "MuseScore is opening the score")
    (folder := draft.parent / "saved").mkdir()
    copy, positions = folder / draft.name, folder / f"bars{POSITIONS_SUFFIX}"
    musescore.write_all([(draft, copy)])
    root = read_score_xml(copy)
    if format_version(root) >= 4:
        finished = finish_version_4(copy, written, score)
        draft.write_bytes(finished.packed())
        root = finished.root
    is_fitted = needs_fitting(score)
    # MuseScore lays the file out while we read it.
    with ThreadPoolExecutor(1) as pool:
        laid_out = pool.submit(copy_context().run, musescore.write_all, [(draft, positions)]) if is_fitted else None
        saved = read_saved(root, str(draft))
    require_whole(saved, score, draft)
    if not laid_out:
        return saved, ""
    laid_out.result()
    report_progress(2, _STEPS, "Fitting the lines to the page")
    return saved, fit_lines(draft, score, saved, positions, musescore)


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
