"""The real MuseScore, and stand-ins for one that fails."""

import json
import os
import sys
import textwrap

import pytest

from scorewright.core.errors import MissingProgramError
from scorewright.core.process import run_program
from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.mscx.file import format_version
from scorewright.editor.musescore.locate import find_musescore
from scorewright.editor.musescore.program import headless_environment

MUSESCORE_4_VARIABLE = "SCOREWRIGHT_TEST_MUSESCORE4"


def unavailable(reason):
    """Skip on a developer's machine. In CI a skip would hide that the test never ran."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def real_musescore():
    try:
        return find_musescore()
    except MissingProgramError as error:
        unavailable(str(error))


def require_musescore_3():
    """For a test of what only version 3 does or saves."""
    if real_musescore().major_version() != 3:
        pytest.skip("needs MuseScore 3")


def named_musescore_4():
    """The MuseScore 4 application that the variable names, or None."""
    command = os.environ.get(MUSESCORE_4_VARIABLE)
    return find_musescore(command) if command else None


def real_musescore_4():
    """Debian has no package of it, so this skips in CI too. There, the files in `saved_by_4` stand for it."""
    return named_musescore_4() or pytest.skip(f"{MUSESCORE_4_VARIABLE} names no MuseScore 4")


def uninstall_musescore(monkeypatch):
    monkeypatch.delenv("SCOREWRIGHT_MUSESCORE", raising=False)
    monkeypatch.setattr("scorewright.editor.musescore.locate._installed", lambda: iter(()))


def corruption(path):
    """What MuseScore would complain of on opening the file."""
    if format_version(read_score_xml(path)) >= 4:
        # It refuses a corrupt file, and the error says why.
        real_musescore().convert(path, path.with_suffix(".opened.mscz"))
        return None
    log = path.with_suffix(".mlog")
    run_program([*real_musescore().command, "-o", log, path], timeout=60, environment=headless_environment())
    return json.loads(log.read_text()).get("error")


def stand_in(path, body=""):
    """An executable Python script at `path`. In `body`, `out` is the file that MuseScore was asked to write."""
    path.parent.mkdir(parents=True, exist_ok=True)
    start = "import os, pathlib, sys, time\nout = pathlib.Path(sys.argv[2]) if '-o' in sys.argv else None\n"
    # Through the shell, because a first line cannot name an interpreter with a space in its path.
    path.write_text(f'#!/bin/sh\n"exec" "{sys.executable}" "-S" "$0" "$@"\n{start}{textwrap.dedent(body)}\n')
    path.chmod(0o755)
    return path
