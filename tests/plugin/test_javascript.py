import shutil
from pathlib import Path

from support.programs import unavailable

from scorewright.core.process import run_program


def test_the_branches_for_musescore_4_under_node():
    node = shutil.which("node") or unavailable("Node.js is missing")
    finished = run_program([node, Path(__file__).with_name("musescore4.cjs")], timeout=60)
    assert finished.exit_code == 0, finished.stdout + finished.stderr
