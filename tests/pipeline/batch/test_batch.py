import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from support.page_files import WALTZ, book
from support.programs import real_musescore

from scorewright.core.errors import InputError, MissingProgramError, UsageError
from scorewright.pipeline import api
from scorewright.pipeline.batch.job import Settings
from scorewright.pipeline.batch.library import find_scores
from scorewright.pipeline.batch.planning import claimed, plan_jobs
from scorewright.pipeline.batch.runners import local_runner
from scorewright.pipeline.cli import main

SONG = Path(__file__).parents[3] / "demos" / "first_score" / "lamplight.pdf"
PREPARING = Settings("prepare", "mscz", "builtin", None, 120, None, None)


@pytest.fixture
def library(tmp_path):
    (tmp_path / "library").mkdir()
    return tmp_path / "library"


def states(result):
    return {entry.source: entry.state for entry in result.scores}


def eventually(find):
    deadline = time.monotonic() + 120
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def scores_at_work(parent):
    """The processes that `parent` has started for scores."""
    try:
        return [child for child in psutil.Process(parent).children() if child.cmdline()[-1].endswith("_serve()")]
    except (psutil.Error, IndexError):
        return []


def has_left(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_library_is_transcribed_and_what_people_change_is_kept(library):
    real_musescore()
    (library / "songs").mkdir()
    source, out = shutil.copy(SONG, library / "songs" / "song.pdf"), library / "out"
    score, work = out / "songs" / "song.mscz", out / "songs" / "song-work"
    (library / "torn.pdf").write_bytes(SONG.read_bytes()[:40])
    first = api.batch(library, output_dir=out)
    assert list(states(first).items()) == [("torn.pdf", "failed"), ("songs/song.pdf", "pass")]
    assert (first.failure, first.scores[1].title, first.scores[1].bars) == (None, "Lamplight", 9)
    assert (out / first.scores[1].review_page).is_file()
    assert first.scores[0].remarks[0].startswith("torn.pdf is damaged")

    (library / "torn.pdf").unlink()
    os.utime(source, (0, 0))
    again = api.batch(library, output_dir=out)
    assert (again.status, again.worked_on, again.left_out) == ("pass", 0, {})
    assert json.loads((out / "report.json").read_text())["orphans"] == ["torn"]

    api.patch(work, {"bar": 5, "voice": "r/2 D5/4'and'!mf"})
    plan = (work / "plan.json").read_bytes()
    [entry] = api.batch(library, output_dir=out).scores
    assert (entry.state, entry.doubtful_bars, entry.effort) == ("needs_review", "bar 5", 5)
    assert "D5/4" in api.read_passage(score, bars="5").text()

    api.write_passage(score, {"bars": [{"bar": 5, "voice": "R"}]})
    edited = score.read_bytes()
    assert states(api.batch(library, output_dir=out, redo=True)) == {"songs/song.pdf": "edited"}
    shutil.copy(WALTZ, source)
    assert "song.mscz has been worked on" in api.batch(library, output_dir=out).scores[0].remarks[0]
    assert score.read_bytes() == edited
    score.unlink()
    [entry] = api.batch(library, output_dir=out).scores
    assert (entry.state, "song-work has been worked on" in entry.remarks[0]) == ("conflict", True)
    assert (work / "plan.json").read_bytes() == plan


def test_a_killed_run_leaves_no_process_and_resumes_and_a_changed_source_is_done_again(library, tmp_path):
    for name in "ab":
        book(library / f"{name}.pdf", "m")
    out = tmp_path / "out"
    command = [sys.executable, "-m", "scorewright.pipeline.cli", "batch", library, "-o", out, "--mode", "prepare"]
    with subprocess.Popen([*command, "--jobs", "1"], stderr=subprocess.PIPE, text=True) as run:
        assert "1/2 a.pdf: prepared\n" in run.stderr
        [second] = eventually(lambda: scores_at_work(run.pid))
        run.kill()
    eventually(lambda: has_left(second))
    resumed = api.batch(library, output_dir=out, mode="prepare")
    assert (resumed.status, resumed.worked_on, resumed.counts) == ("awaiting_agent", 1, {"prepared": 2})

    book(library / "a.pdf", "mb")
    changed = api.batch(library, output_dir=out, mode="prepare")
    assert (changed.worked_on, {entry.source: entry.pages for entry in changed.scores}) == (1, {"a.pdf": 2, "b.pdf": 1})


def test_a_crash_and_a_hang_cost_only_their_scores(library, tmp_path):
    for name in "abc":
        book(library / f"{name}.pdf", "m")
    _, (crashing, hanging, sound), _ = plan_jobs(find_scores(library).sources, tmp_path / "out", PREPARING, False)
    hanging = replace(hanging, settings=replace(PREPARING, timeout=1.5))
    # Opening a pipe that nobody writes to never ends.
    for name in "ab":
        (library / f"{name}.pdf").unlink()
        os.mkfifo(library / f"{name}.pdf")
    with local_runner(1, 120) as run, ThreadPoolExecutor() as threads:
        ended = threads.submit(list, run([crashing, sound]))
        first = eventually(lambda: scores_at_work(os.getpid()))[0]
        # The lifeline has left standard input, where it would hang Windows as numpy loads.
        eventually(lambda: sys.platform != "linux" or Path(f"/proc/{first.pid}/fd/0").resolve() == Path(os.devnull))
        first.kill()
        crashed, prepared = (outcome for _, outcome in ended.result())
    with local_runner(1, 1.5) as run:
        [(_, hung)] = run([hanging])
    assert (crashed.state, hung.state, prepared.state) == ("failed", "failed", "prepared")
    assert "crashed (Killed" in crashed.remarks[0]
    assert "took over 1.5 s" in hung.remarks[0]
    assert scores_at_work(os.getpid()) == []


def test_a_cluster_finishes_the_score_of_a_worker_that_is_killed(library, tmp_path):
    from distributed import LocalCluster

    for name in "ab":
        book(library / f"{name}.pdf", "m")
    place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path / "dask"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **place) as cluster, ThreadPoolExecutor() as threads:
        options = {"output_dir": tmp_path / "out", "mode": "prepare", "scheduler": cluster.scheduler_address}
        running = threads.submit(api.batch, library, **options)
        pids = [nanny.pid for nanny in cluster.workers.values()]
        score = eventually(lambda: [each for pid in pids for each in scores_at_work(pid)])[0]
        score.parent().kill()
        assert running.result(240).counts == {"prepared": 2}
    assert has_left(score)
    assert all((tmp_path / "out" / f"{name}-work" / "manifest.json").is_file() for name in "ab")


def test_a_scheduler_without_dask_gets_the_remedy(library, tmp_path, monkeypatch):
    (library / "a.pdf").touch()
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MissingProgramError, match=r"pip install 'dask\[distributed\]'"):
        api.batch(library, output_dir=tmp_path / "out", scheduler="tcp://127.0.0.1:1")
    assert not (tmp_path / "out").exists()


def test_a_run_in_which_every_score_fails_is_a_failure(library, tmp_path, capsys):
    (library / "a.pdf").touch()
    assert main(["batch", str(library), "-o", str(tmp_path / "out"), "--format", "mxl", "--json"]) == 3
    out, err = capsys.readouterr()
    assert json.loads(out)["counts"] == {"failed": 1}
    assert "a.pdf is empty" in err


def test_what_would_mix_or_replace_results_is_refused(library, tmp_path):
    def refusal(folder, out, **options):
        with pytest.raises((UsageError, InputError, MissingProgramError)) as caught:
            api.batch(folder, output_dir=out, **{"mode": "prepare"} | options)
        return "\n".join([str(caught.value), *caught.value.details])

    assert "holds no PDF" in refusal(library, tmp_path / "out")
    (library / "inner").mkdir()
    (library / "inner" / "a.pdf").touch()
    (tmp_path / "report.csv").write_text("mine")
    assert "is no folder" in refusal(library / "inner" / "a.pdf", tmp_path / "out")
    assert "cannot take the results" in refusal(library, library)
    assert "holds some of the library's scores" in refusal(library, library / "inner")
    assert "report.csv: exists" in refusal(library, tmp_path)
    assert "--musescore: no program" in refusal(
        library, tmp_path / "out", mode="transcribe", musescore=str(tmp_path / "no")
    )
    assert "give 1 or more" in refusal(library, tmp_path / "out", jobs=0)
    with claimed(tmp_path / "out", library):
        assert "another batch" in refusal(library, tmp_path / "out")
    assert "holds the scores of" in refusal(library / "inner", tmp_path / "out")
