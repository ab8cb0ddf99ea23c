"""Opening a file in MuseScore 4: the application if a variable names one, else the 4.0 core in npm's webmscore."""

import json
import re
import shutil
import tempfile
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lxml import etree
from support.programs import named_musescore_4, unavailable

from scorewright.core.process import run_program

_HERE = Path(__file__).parent
_PACKAGE = _HERE / "node_modules" / "webmscore"


@dataclass(frozen=True)
class Resaved:
    """The score as MuseScore 4 saves it. The core opens even rubbish, as an empty score, so assert on the content."""

    mscz: Path
    musicxml: Path
    midi: Path


def open_in_musescore_4(path, make_parts=False):
    stem = Path(tempfile.mkdtemp(prefix="musescore-4-", dir=path.parent), "score")
    outputs = [stem.with_suffix(suffix) for suffix in (".mscz", ".musicxml", ".mid")]
    # The application's command line cannot add linked parts to a file.
    if not make_parts and (application := named_musescore_4()):
        return Resaved(*application.convert(path, *outputs, strict=False))
    _require()
    finished = run_program(["node", _HERE / "webmscore.cjs", path, stem, *["parts"] * make_parts], timeout=300)
    assert finished.exit_code == 0, finished.stderr[-2000:]
    return Resaved(*outputs)


def musescore_4_instruments():
    """The core's own list of instruments, by id. It saves back any id that it is given, so only this list can tell."""
    _require()
    loader = (_PACKAGE / "webmscore.lib.js").read_text()
    start, end = map(int, re.search(r'"/instruments.xml","start":(\d+),"end":(\d+)', loader).groups())
    # Its files are joined, cut into chunks of 2048 bytes, and each chunk packed with LZ4 where that helps.
    table = [json.loads(re.search(rf'"{key}":(\[.*?\])', loader)[1]) for key in ("offsets", "sizes", "successes")]
    data = (_PACKAGE / "webmscore.lib.data").read_bytes()
    chunks = list(zip(*table, strict=True))[start // 2048 : end // 2048 + 1]
    joined = b"".join((_unpack_lz4 if packed else bytes)(data[at : at + size]) for at, size, packed in chunks)
    root = etree.fromstring(joined[start % 2048 :][: end - start])
    return {instrument.get("id"): instrument for instrument in root.iter("Instrument")}


def _unpack_lz4(block):
    stream, unpacked = iter(block), bytearray()

    def length(nibble):
        more = 255 if nibble == 15 else 0
        while more == 255:
            more = next(stream)
            nibble += more
        return nibble

    for token in stream:
        unpacked += bytes(islice(stream, length(token >> 4)))
        if distance := int.from_bytes(bytes(islice(stream, 2)), "little"):
            for _ in range(length(token & 15) + 4):
                unpacked.append(unpacked[-distance])
    return bytes(unpacked)


def _require():
    if not shutil.which("node") or not _PACKAGE.is_dir():
        unavailable("webmscore is not installed; install Node.js and run scripts/test")
