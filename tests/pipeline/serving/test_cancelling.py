"""Cancelling through a real client over stdio. A wrapper holds the real MuseScore back, so that the call is caught."""

import os
import signal

import anyio
import pytest
from support.audiveris import numbered_pages
from support.mcp_client import converse, status_of, until, until_complete
from support.plans import plan, saved
from support.programs import real_musescore, stand_in

from scorewright.core.storage.archive import read_score_xml


class Held:
    """A program that notes its own and its parent's ids, and waits until it is let go."""

    def __init__(self, folder, then=("true",)):
        self._ids, self._go = folder / "ids", folder / "go"
        body = f"""
            if "--version" not in sys.argv:
                pathlib.Path({str(self._ids)!r}).write_text(f"{{os.getpid()}} {{os.getppid()}}")
                for _ in range(6000):
                    if not os.path.exists({str(self._go)!r}):
                        time.sleep(0.02)
            os.execvp({then[0]!r}, [*{list(then)!r}, *sys.argv[1:]])
        """
        self.path = str(stand_in(folder / "program", body))

    async def started(self):
        await until(lambda: self._ids.exists() and self._ids.read_text())
        self.id, self.server_id = map(int, self._ids.read_text().split())
        self._ids.unlink()

    def has_ended(self):
        try:
            os.kill(self.id, 0)
        except ProcessLookupError:
            return True
        return False

    def let_go(self):
        self._go.touch()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


async def cancelled(client, name, arguments, when):
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(client.call_tool, name, arguments)
        await when()
        tasks.cancel_scope.cancel()


def test_a_cancelled_build_ends_musescore_and_writes_nothing(tmp_path):
    held, out = Held(tmp_path / "held", real_musescore().command), tmp_path / "out"
    build = {
        "input_path": str(saved(tmp_path, plan("C4/1"))),
        "output_path": str(out / "a.mscz"),
        "musescore": held.path,
    }

    async def conversation(client):
        before = {}

        # Listed while the build stands still: after the cancel, its scratch folder vanishes under the listing.
        async def started():
            await held.started()
            before.update(files_in(out))

        await cancelled(client, "score_compile", build, started)
        await until(held.has_ended)
        held.let_go()
        await until_complete(client, "score_compile", build | {"output_path": str(tmp_path / "other.musicxml")})
        assert files_in(out).items() <= before.items()
        assert not (out / "a.mscz").exists()
        return await until_complete(client, "score_compile", build)

    assert status_of(converse(conversation)) == "pass"
    assert len(read_score_xml(out / "a.mscz").findall(".//Note")) == 1


@pytest.mark.parametrize("ending", ["close", "terminate"])
def test_work_that_goes_on_between_calls_ends_with_a_cancel_or_with_the_server(tmp_path, ending):
    held, work = Held(tmp_path / "held"), tmp_path / "work"
    pages = numbered_pages(tmp_path / "pages.pdf", 1)
    run = {"input_path": str(pages), "output_dir": str(work), "executable": held.path}

    async def conversation(client):
        async def leave_running():
            assert status_of(await client.call_tool("omr_run", run)) == "incomplete"
            await held.started()

        async def joined():
            # Requests are taken in order, so the call has joined the work once a later one is answered.
            await anyio.wait_all_tasks_blocked()
            await client.list_prompts()

        await leave_running()
        if ending == "terminate":
            os.kill(held.server_id, signal.SIGTERM)
            await until(held.has_ended)
        else:
            await cancelled(client, "omr_run", run, joined)
            await until(held.has_ended)
            await leave_running()
            assert not held.has_ended()

    converse(conversation, "--patience", "1", mode="legacy")
    assert held.has_ended()
    assert not (work / "plan.json").exists()
    assert files_in(work / "audiveris") == {}
