import json
import logging
import re
import sys
import tempfile
from pathlib import Path

import anyio
import pymupdf
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from scorewright.core.process import run_program
from scorewright.core.storage.files import scratch_folder
from scorewright.core.verbose import verbosely
from scorewright.pipeline.cli import main

SONG = Path(__file__).parents[3] / "demos" / "first_score" / "lamplight.pdf"


@pytest.fixture(autouse=True)
def temporary_files_here(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def kept_folder(log):
    return Path(re.search("files are kept in (.*)", log)[1])


def test_each_stage_of_a_scan_is_timed_and_drawn(tmp_path, capfd):
    with pymupdf.open(SONG) as song:
        song[0].get_pixmap(dpi=250, clip=(0, 0, 595, 290)).save(tmp_path / "scan.png")
    assert main(["--verbose", "draft", str(tmp_path / "scan.png"), "-o", str(tmp_path / "work"), "--json"]) == 0
    out, log = capfd.readouterr()
    assert json.loads(out)["bars"] == 4
    # The second is logged by a worker.
    for name in ("preparing the pages", "page 1: detecting", "assembling the bars"):
        assert re.search(rf"{name}: \d+\.\d\d s", log)
    overlays = {path.stem: path for path in sorted((kept_folder(log) / "page-1").iterdir())}
    assert " ".join(overlays) == "1-cleaning 2-layout 3-detections 4-symbols 5-words 6-unexplained-ink 7-bars"
    for name in ("2-layout", "3-detections", "4-symbols", "5-words", "7-bars"):
        with Image.open(overlays[name]) as picture:
            assert picture.convert("HSV").getextrema()[1][1] > 200, f"{name} has no colour"
    assert not logging.getLogger("scorewright").handlers


def test_a_refused_page_is_drawn_privately_and_its_password_is_not_logged(tmp_path, capfd):
    with pymupdf.open() as blank:
        blank.new_page()
        blank.save(tmp_path / "a.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame")
    words = ["prepare", str(tmp_path / "a.pdf"), "-o", str(tmp_path / "work"), "--password", "sesame", "--verbose"]
    assert main(words) == 3
    log = capfd.readouterr().err
    assert ("Traceback" in log, "sesame" in log) == (True, False)
    assert (kept_folder(log) / "page-1" / "1-cleaning.png").is_file()
    assert sys.platform == "win32" or kept_folder(log).stat().st_mode & 0o077 == 0


def test_a_program_is_logged_without_its_environment_and_its_files_are_kept(tmp_path, capfd):
    with verbosely(tmp_path / "kept"), scratch_folder(tmp_path) as scratch:
        command = [sys.executable, "-c", "open('made', 'w')"]
        run_program(command, timeout=60, environment={"TOKEN": "sesame"}, cwd=scratch)
    log = capfd.readouterr().err
    assert (f"running {sys.executable} -c" in log, "sesame" in log) == (True, False)
    assert [path.name for path in (tmp_path / "kept").glob("intermediate/*/*")] == ["made"]


def test_the_server_keeps_each_calls_overlays_apart(tmp_path):
    arguments = ["-m", "scorewright.pipeline.cli", "mcp", "--verbose", "--patience", "300"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env={"TMPDIR": str(tmp_path)})

    async def talk():
        async with Client(server) as client:
            return await client.call_tool(
                "score_transcribe", {"input_path": str(SONG), "output_dir": str(tmp_path / "w")}
            )

    assert anyio.run(talk).structured_content["bars"] == 9
    assert list(tmp_path.glob("scorewright-verbose-*/001-score_transcribe/page-1/2-layout.png"))
