"""Handing a user's own file to MuseScore, with the checks and repairs that MuseScore's command line lacks."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from lxml import etree

from scorewright.core.errors import InputError
from scorewright.core.instruments.instrument import Instrument
from scorewright.core.musicxml.reading.parts import StatedPart
from scorewright.core.storage.archive import SCORE_SUFFIXES, is_archive, read_score_xml
from scorewright.core.storage.files import scratch_folder
from scorewright.editor.live.sync import catch_up_with_editor
from scorewright.editor.mscx.elements.finish import apply_techniques, set_instruments
from scorewright.editor.mscx.file import KNOWN_VERSIONS, ScoreFile, format_version, is_old_format, load_file
from scorewright.editor.musescore.program import MuseScore, naming_in_failures
from scorewright.editor.outputs.audit import identify_part, stated_parts

# What MuseScore imports besides scores in XML: MIDI, Guitar Pro, Capella, Band-in-a-Box, Overture, Power Tab, MEI.
OTHER_INPUT_SUFFIXES = (
    *(".mid", ".midi", ".kar", ".gp", ".gp3", ".gp4", ".gp5", ".gpx", ".gtp"),
    *(".cap", ".capx", ".mgu", ".sgu", ".ove", ".scw", ".ptb", ".bww", ".md", ".mei"),
)


@dataclass(frozen=True)
class OpenedScore:
    musescore: MuseScore
    # The user's file, and what MuseScore is given in its place, which may be the same.
    source: Path
    path: Path
    scratch: Path
    # What MuseScore guessed or dropped.
    warnings: list[str]
    is_imported: bool

    @cached_property
    def mscz(self) -> Path:
        """The score as an MSCZ of version 3 or 4, to make copies of."""
        if self.path.suffix.lower() == ".mscz" and format_version(read_score_xml(self.path)) in KNOWN_VERSIONS:
            return self.path
        return self.musescore.convert(self.path, self.scratch / "saved" / "score.mscz", strict=False)[0]


@contextmanager
def opening(musescore: MuseScore, source: Path, folder: Path, name: str = "score.mscz") -> Iterator[OpenedScore]:
    """MusicXML is imported to a file called `name`. Temporary files lie in `folder`, and are gone afterwards."""
    catch_up_with_editor(source)
    zipped = is_archive(source)
    root = None if source.suffix.lower() in OTHER_INPUT_SUFFIXES else _read_checked(source)
    with scratch_folder(folder) as scratch:
        path, warnings = source, list[str]()
        with naming_in_failures(source, scratch):
            if root is not None:
                parts = [] if is_old_format(root) else stated_parts(ScoreFile(root, str(source)))
                # MuseScore goes by the suffix, and files get renamed.
                suffix = ((".mscx", ".mscz") if root.tag == "museScore" else (".musicxml", ".mxl"))[zipped]
                if source.suffix.lower().replace(".xml", ".musicxml") != suffix:
                    path = Path(shutil.copyfile(source, scratch / (source.stem + suffix)))
                if root.tag != "museScore":
                    (path,), warnings = musescore.convert_noting(path, [scratch / "imported" / name])
                    saved = load_file(path)
                    warnings += _finish(saved.root, root, parts)
                    path.write_bytes(saved.packed())
            yield OpenedScore(musescore, source, path, scratch, warnings, root is not None and root.tag != "museScore")


def read_as_imported(musescore: MuseScore, source: Path) -> ScoreFile:
    """What MuseScore makes of a file that only it can read."""
    # Beside the file where that can be, because a Flatpak or Snap cannot see our /tmp.
    folder = source.absolute().parent
    with opening(musescore, source, folder if os.access(folder, os.W_OK) else Path(tempfile.gettempdir())) as opened:
        return replace(load_file(opened.mscz), name=str(source))


def _read_checked(source: Path) -> etree._Element:
    if source.suffix.lower() == ".json":
        raise InputError(f"{source}: MuseScore cannot read a plan; make a score of it with `pipeline build`")
    if source.suffix.lower() not in SCORE_SUFFIXES:
        raise InputError(
            f"{source}: MuseScore converts scores ({', '.join(SCORE_SUFFIXES)}, .mid), and this is none; "
            "for pages of sheet music use `pipeline prepare`"
        )
    if (root := read_score_xml(source)).tag == "score-timewise":
        raise InputError(f"{source}: MuseScore cannot read timewise MusicXML; export it partwise")
    return root


def _finish(saved: etree._Element, source: etree._Element, parts: list[StatedPart]) -> list[str]:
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


def _as_stated(part: StatedPart) -> Instrument | None:
    """The sound and program that the file's author chose stand; only what is missing is filled in."""
    instrument = identify_part(part)
    if instrument is None or instrument.unpitched != part.has_kit:
        return None
    return replace(instrument, sound=part.sound or instrument.sound, program=part.program or instrument.program)
