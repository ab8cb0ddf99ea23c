"""Work that outlasts a call. The call answers `incomplete`, the work goes on, and the same call again joins it."""

import threading
import time
import traceback
from collections.abc import Awaitable, Callable
from typing import Any

import anyio
import anyio.from_thread
import anyio.to_thread
from anyio.abc import TaskGroup

from scorewright.core.errors import ScorewrightError
from scorewright.core.progress import Cancelled, cancelled_by, listening
from scorewright.pipeline.serving.replies import Reply, failure, json_reply, with_remarks
from scorewright.pipeline.serving.tools import Tool
from scorewright.pipeline.serving.watch import Watch

# Further calls wait for a free thread.
MAX_AT_ONCE = 32
# This limits the results that could be made again. The result of an edit is kept until it is fetched.
MAX_RESULTS_KEPT = 16
# How long a result stays valid that depends on no file, such as an editor's status.
FRESH_S = 60

ProgressSender = Callable[[int, int, str], Awaitable[None]]


class Job:
    """One call's work, in a thread of its own."""

    def __init__(self, tool: Tool, arguments: dict[str, Any], tasks: TaskGroup, threads: anyio.CapacityLimiter) -> None:
        self.tool, self.arguments, self._tasks, self._threads = tool, arguments, tasks, threads
        # Whether a call has left without the result. Until then, an equal call asks for work of its own.
        self.caller_left = False
        # Held by the call that waits for it.
        self.waiting_call = anyio.Lock()
        self.delivered: Reply | None = None
        self._changed = anyio.Event()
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

    async def wait(self, send: ProgressSender) -> None:
        sent = None
        while self.ended is None or sent != self._progress:
            if self._progress and sent != self._progress:
                sent = self._progress
                await send(*sent)
            else:
                self._changed = anyio.Event()
                await self._changed.wait()

    def incomplete(self) -> Reply:
        progress: dict[str, Any] = {"seconds": round(time.monotonic() - self._started)}
        if self._progress:
            progress |= zip(("done", "total", "step"), self._progress, strict=True)
        step = f"The work goes on. Call {self.tool.name} again with the same arguments; nothing is done twice."
        return json_reply({"status": "incomplete", "progress": progress, "next": step})

    async def _run(self) -> None:
        self.reply = await anyio.to_thread.run_sync(self._work, limiter=self._threads)
        self.ended = time.monotonic()
        self._changed.set()

    def _work(self) -> Reply | None:
        try:
            with self.watch.running(), cancelled_by(self.cancel), listening(self._on_progress):
                return self.tool.run(self.arguments)
        except Cancelled:
            if self.tool.is_repeatable or not (changed := self.watch.changed_while_running):
                return None
            cause = f"an earlier {self.tool.name} with these arguments was cancelled after the file had changed"
            return failure(ScorewrightError(f"{changed[0]}: {cause}; look at it, and call again if need be"))
        except Exception as error:
            traceback.print_exc()
            return failure(ScorewrightError(f"{self.tool.name} failed through a fault in Scorewright: {error!r}"))

    def _on_progress(self, done: int, total: int, message: str) -> None:
        self._progress = done, total, message
        anyio.from_thread.run_sync(lambda: self._changed.set())


class Jobs:
    def __init__(self, tasks: TaskGroup, patience: float) -> None:
        self._tasks, self._patience = tasks, patience
        self._threads = anyio.CapacityLimiter(MAX_AT_ONCE)
        # Those whose result has not been delivered, the oldest first.
        self._jobs: list[Job] = []

    async def answer(self, tool: Tool, arguments: dict[str, Any], send: ProgressSender) -> tuple[Reply, Watch]:
        """The result, or `incomplete` when patience ends. Cancelling this cancels the work."""
        job = self._left_behind(tool, arguments) or self._start(tool, arguments)
        try:
            with anyio.move_on_after(self._patience):
                async with job.waiting_call:
                    if job.delivered is None:
                        job.delivered = await _result(job, send)
                        self._jobs.remove(job)
        except anyio.get_cancelled_exc_class():
            job.cancel.set()
            raise
        finally:
            job.caller_left = True
        return job.delivered or job.incomplete(), job.watch

    def cancel_all(self) -> None:
        for job in self._jobs:
            job.cancel.set()

    async def wait_for_all(self) -> None:
        while any(job.ended is None for job in self._jobs):
            await anyio.sleep(0.01)

    def _left_behind(self, tool: Tool, arguments: dict[str, Any]) -> Job | None:
        equal = [job for job in self._jobs if job.caller_left and job.tool is tool and job.arguments == arguments]
        return min(equal, key=lambda job: job.waiting_call.locked(), default=None)

    def _start(self, tool: Tool, arguments: dict[str, Any]) -> Job:
        unfetched = [job for job in self._jobs if job.caller_left and job.ended and not job.waiting_call.locked()]
        for job in [job for job in unfetched if job.tool.is_repeatable or job.reply is None][:-MAX_RESULTS_KEPT]:
            self._jobs.remove(job)
        self._jobs.append(Job(tool, arguments, self._tasks, self._threads))
        return self._jobs[-1]


async def _result(job: Job, send: ProgressSender) -> Reply:
    """Work whose files have changed since an earlier call is done again, unless it is an edit."""
    await job.wait(send)
    if job.reply is not None and not job.caller_left:
        return job.reply
    if job.reply is not None:
        changed = await anyio.to_thread.run_sync(job.watch.changed_by_others, abandon_on_cancel=True)
        if changed and not job.tool.is_repeatable:
            warning = (
                f"This is the result of your earlier call, and {changed[0]} has changed since. Nothing was done now; "
                "look at it, and call again to make the edit anew."
            )
            status = {} if job.reply.is_error else {"status": "needs_review"}
            return with_remarks(job.reply, [warning], {"outdated": warning, **status})
        if not changed and not _has_expired(job):
            return job.reply
    job.start()
    await job.wait(send)
    # None only if another call that waits for this job was cancelled.
    return job.reply or await _result(job, send)


def _has_expired(job: Job) -> bool:
    assert job.ended
    return job.tool.is_repeatable and job.watch.is_empty and time.monotonic() - job.ended > FRESH_S
