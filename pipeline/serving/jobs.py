"""Work that outlasts a call. The call answers `incomplete`, the work goes on, and the same call again joins it."""

import threading
import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import anyio
import anyio.from_thread
import anyio.to_thread
from anyio.abc import TaskGroup

from scorewright.core.errors import ScorewrightError
from scorewright.core.progress import Cancelled, cancelled_by, listening
from scorewright.pipeline.serving.replies import Reply, failure, json_reply, marked_outdated
from scorewright.pipeline.serving.tools import Tool
from scorewright.pipeline.serving.watch import Watch

# More wait their turn.
MOST_AT_ONCE = 32
# Of those that could be made again. The result of an edit is kept until it is fetched.
MOST_RESULTS_KEPT = 16
# A result that rests on no file, such as an editor's status, is good for so long.
FRESH_S = 60

Tell = Callable[[int, int, str], Awaitable[None]]


class Job:
    """One call's work, in a thread of its own."""

    def __init__(self, tool: Tool, arguments: dict[str, Any], tasks: TaskGroup, threads: anyio.CapacityLimiter) -> None:
        self.tool, self.arguments, self._tasks, self._threads = tool, arguments, tasks, threads
        # Whether a call has left without the result. Until then, an equal call asks for work of its own.
        self.is_owed = False
        # Held by the call that waits for it.
        self.attended = anyio.Lock()
        self.delivered: Reply | None = None
        self._news = anyio.Event()
        self.start()

    def start(self) -> None:
        self.cancel = threading.Event()
        self.watch = Watch(self.arguments, is_edit=not self.tool.is_repeatable)
        self._started = time.monotonic()
        self.ended: float | None = None
        # Stays None if the work is cancelled before it has done anything that a repeat would double.
        self.reply: Reply | None = None
        self._progress: tuple[int, int, str] | None = None
        self._tasks.start_soon(self._run)

    async def wait(self, tell: Tell) -> None:
        told = None
        while self.ended is None or told != self._progress:
            if self._progress and told != self._progress:
                told = self._progress
                await tell(*told)
            else:
                self._news = anyio.Event()
                await self._news.wait()

    def incomplete(self) -> Reply:
        progress: dict[str, Any] = {"seconds": round(time.monotonic() - self._started)}
        if self._progress:
            progress |= zip(("done", "total", "step"), self._progress, strict=True)
        step = f"The work goes on. Call {self.tool.name} again with the same arguments; nothing is done twice."
        return json_reply({"status": "incomplete", "progress": progress, "next": step})

    async def _run(self) -> None:
        self.reply = await anyio.to_thread.run_sync(self._work, limiter=self._threads)
        self.ended = time.monotonic()
        self._news.set()

    def _work(self) -> Reply | None:
        try:
            with self.watch.running(), cancelled_by(self.cancel), listening(self._hear):
                return self.tool.run(self.arguments)
        except Cancelled:
            if self.tool.is_repeatable or not (changed := self.watch.changed_while_running):
                return None
            cause = f"an earlier {self.tool.name} with these arguments was cancelled after the file had changed"
            return failure(ScorewrightError(f"{changed[0]}: {cause}; look at it, and call again if need be"))
        except Exception as error:
            traceback.print_exc()
            return failure(ScorewrightError(f"{self.tool.name} failed through a fault in Scorewright: {error!r}"))

    def _hear(self, done: int, total: int, message: str) -> None:
        self._progress = done, total, message
        anyio.from_thread.run_sync(lambda: self._news.set())


class Jobs:
    def __init__(self, tasks: TaskGroup, patience: float) -> None:
        self._tasks, self._patience = tasks, patience
        self._threads = anyio.CapacityLimiter(MOST_AT_ONCE)
        # Those whose result has not been delivered, the oldest first.
        self._jobs: list[Job] = []

    async def answer(self, tool: Tool, arguments: dict[str, Any], tell: Tell) -> tuple[Reply, Watch]:
        """The result, or `incomplete` when patience ends. Cancelling this cancels the work."""
        job = self._owed(tool, arguments) or self._start(tool, arguments)
        try:
            with anyio.move_on_after(self._patience):
                async with job.attended:
                    if job.delivered is None:
                        job.delivered = await _result(job, tell)
                        self._jobs.remove(job)
        except anyio.get_cancelled_exc_class():
            job.cancel.set()
            raise
        finally:
            job.is_owed = True
        return job.delivered or job.incomplete(), job.watch

    def cancel_all(self) -> None:
        for job in self._jobs:
            job.cancel.set()

    async def wait_for_all(self) -> None:
        while any(job.ended is None for job in self._jobs):
            await anyio.sleep(0.01)

    def _owed(self, tool: Tool, arguments: dict[str, Any]) -> Job | None:
        equal = [job for job in self._jobs if job.is_owed and job.tool is tool and job.arguments == arguments]
        return min(equal, key=lambda job: job.attended.locked(), default=None)

    def _start(self, tool: Tool, arguments: dict[str, Any]) -> Job:
        unfetched = [job for job in self._jobs if job.is_owed and job.ended and not job.attended.locked()]
        for job in [job for job in unfetched if job.tool.is_repeatable or job.reply is None][:-MOST_RESULTS_KEPT]:
            self._jobs.remove(job)
        self._jobs.append(Job(tool, arguments, self._tasks, self._threads))
        return self._jobs[-1]


@asynccontextmanager
async def running_jobs(patience: float) -> AsyncIterator[Jobs]:
    """On leaving, the work that is still going on is cancelled and waited for."""
    async with anyio.create_task_group() as tasks:
        jobs = Jobs(tasks, patience)
        try:
            yield jobs
        finally:
            jobs.cancel_all()


async def _result(job: Job, tell: Tell) -> Reply:
    """Work whose files have changed since an earlier call is done again, unless it is an edit."""
    await job.wait(tell)
    if job.reply is not None and not job.is_owed:
        return job.reply
    if job.reply is not None:
        changed = await anyio.to_thread.run_sync(job.watch.changed_by_others, abandon_on_cancel=True)
        if changed and not job.tool.is_repeatable:
            return marked_outdated(
                job.reply,
                f"This is the result of your earlier call, and {changed[0]} has changed since. Nothing was done now; "
                "look at it, and call again to make the edit anew.",
            )
        if not changed and not _has_expired(job):
            return job.reply
    job.start()
    await job.wait(tell)
    # None only if another call that waits for this job was cancelled.
    return job.reply or await _result(job, tell)


def _has_expired(job: Job) -> bool:
    assert job.ended
    return job.tool.is_repeatable and job.watch.is_empty and time.monotonic() - job.ended > FRESH_S
