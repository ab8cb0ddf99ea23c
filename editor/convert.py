"""Converting a user's own file, with the checks and repairs that MuseScore's command line lacks."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from lxml import etree

from scorewright.core.archive import SCORE_SUFFIXES, is_archive, read_score_xml
from scorewright.core.errors import InputError, ProgramError
from scorewright.core.instruments.instrument import Instrument
from scorewright.editor.audit import identify_part
from scorewright.editor.finish import apply_techniques, set_instruments
from scorewright.editor.mscore import MuseScore, check_targets
from scorewright.editor.mscz import editing_mscz
from scorewright.editor.saved_parts import SavedPart, read_parts_of

# What MuseScore imports besides scores in XML: MIDI, Guitar Pro, Capella, Band-in-a-Box, Overture, Power Tab, MEI.
OTHER_INPUT_SUFFIXES = (
    *(".mid", ".midi", ".kar", ".gp", ".gp3", ".gp4", ".gp5", ".gpx", ".gtp"),
    *(".cap", ".capx", ".mgu", ".sgu", ".ove", ".scw", ".ptb", ".bww", ".md", ".mei"),
)
_MUSESCORE_SUFFIXES = (".mscz", ".mscx")


def convert_file(musescore: MuseScore, source: Path, target: Path) -> tuple[list[Path], list[str]]:
    """The files written, and warnings about what MuseScore guessed or dropped."""
    zipped = is_archive(source)
    if source.suffix.lower() in OTHER_INPUT_SUFFIXES:
        return musescore.convert_noting(source, [target])
    if source.suffix.lower() not in SCORE_SUFFIXES:
        raise InputError(
            f"{source}: MuseScore converts scores ({', '.join(SCORE_SUFFIXES)}, .mid), and this is none; "
            "for pages of sheet music use `pipeline prepare`"
        )
    root = read_score_xml(source)
    parts = read_parts_of(root, source)
    if root.tag == "score-timewise":
        raise InputError(f"{source}: MuseScore cannot read timewise MusicXML; export it partwise")
    check_targets(source, [target])
    with tempfile.TemporaryDirectory(prefix=".scorewright-", dir=target.parent.absolute()) as scratch:
        # MuseScore goes by the suffix, and files get renamed.
        suffix = ((".mscx", ".mscz") if root.tag == "museScore" else (".musicxml", ".mxl"))[zipped]
        readable = source
        if source.suffix.lower().replace(".xml", ".musicxml") != suffix:
            readable = Path(shutil.copyfile(source, Path(scratch, source.stem + suffix)))
        final = target.suffix.lower() in _MUSESCORE_SUFFIXES
        imported = Path(scratch, "imported", target.name if final else "score.mscz")
        with _naming(source, instead_of=(readable, imported)):
            if root.tag == "museScore":
                return musescore.convert_noting(readable, [target])
            _, warnings = musescore.convert_noting(readable, [imported])
            with editing_mscz(imported) as saved:
                warnings += _finish(saved, root, parts)
            if not final:
                return musescore.convert(imported, target), warnings
        imported.replace(target)
        return [target], warnings


@contextmanager
def _naming(source: Path, instead_of: tuple[Path, ...]) -> Iterator[None]:
    """A failure names the user's file, not our temporary copy of it."""
    try:
        yield
    except ProgramError as error:
        message = str(error)
        for temporary in instead_of:
            message = message.replace(str(temporary), str(source))
        raise ProgramError(message, error.details) from None


def _finish(saved: etree._Element, source: etree._Element, parts: list[SavedPart]) -> list[str]:
    warnings = []
    written, kept = len(source.xpath("part/measure/note[not(rest)]")), len(saved.xpath("Score/Staff//Note"))
    if kept < written:
        warnings.append(f"MuseScore kept {kept:,} of {written:,} notes")
    if len(saved.findall("Score/Part")) != len(parts):
        return [*warnings, "MuseScore changed the number of parts, so their instruments are as it guessed"]
    instruments = [_as_stated(part) for part in parts]
    set_instruments(saved, instruments)
    apply_techniques(saved, instruments)
    return warnings


def _as_stated(part: SavedPart) -> Instrument | None:
    """The sound and program that the file's author chose stand; only what is missing is filled in."""
    instrument = identify_part(part)
    if instrument is None or instrument.unpitched != part.has_kit:
        return None
    return replace(instrument, sound=part.sound or instrument.sound, program=part.program or instrument.program)
