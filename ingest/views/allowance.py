"""How many pictures one result may hold, which depends on whether it attaches them or lists their paths."""

from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf

from scorewright.core.progress import setting
from scorewright.ingest.views.canvas import MAX_RESULT_BYTES
from scorewright.ingest.views.gallery import KEPT

# At some 1,500 tokens each, under the 25,000 that a host allows a result.
MOST_PICTURES = 12
# A list of paths ends with the page on which it reaches this length.
ENOUGH_PATHS = 60


@dataclass(frozen=True)
class Allowance:
    pictures: int
    size: float

    def is_spent(self, sent: int, starts_page: bool) -> bool:
        return sent >= self.pictures or (starts_page and sent >= ENOUGH_PATHS)


ATTACHED = Allowance(MOST_PICTURES, MAX_RESULT_BYTES)
# Half of what WORKDIR/views keeps, so that two callers at once lose none.
AS_PATHS = Allowance(KEPT // 2, inf)

_allowance = ContextVar("allowance", default=AS_PATHS)


def attaching_pictures() -> AbstractContextManager[None]:
    """Use the limits for an MCP host, which is sent the pictures themselves."""
    return setting(_allowance, ATTACHED)


def callers_allowance() -> Allowance:
    return _allowance.get()
