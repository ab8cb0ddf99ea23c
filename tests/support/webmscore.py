"""Opening a file in the MuseScore 4.0 core, which the npm package webmscore holds as WebAssembly."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from scorewright.core.process import run_program
from support.programs import unavailable

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Resaved:
    """The score as MuseScore 4.0 saves it. It opens even rubbish, as an empty score, so assert on the content."""

    mscz: Path
    musicxml: Path
    midi: Path


def open_in_musescore_4(path):
    if not shutil.which("node") or not (_HERE / "node_modules" / "webmscore").is_dir():
        unavailable("webmscore is not installed; install Node.js and run scripts/test")
    stem = Path(tempfile.mkdtemp(prefix="musescore-4-", dir=path.parent), "score")
    finished = run_program(["node", _HERE / "webmscore.cjs", path, stem], timeout=300)
    assert finished.exit_code == 0, finished.stderr[-2000:]
    return Resaved(*(stem.with_suffix(suffix) for suffix in (".mscz", ".musicxml", ".mid")))
