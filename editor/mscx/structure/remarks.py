"""What an edit tells the user, with staff numbers kept as data, since actions count staves from 0."""

from dataclasses import dataclass

from scorewright.core.errors import UsageError


@dataclass(frozen=True)
class AboutStaff:
    """A sentence that names a staff between `before` and `after`."""

    before: str
    # From 1.
    staff: int
    after: str

    def counted_from(self, first: int) -> str:
        return f"{self.before}staff {self.staff - 1 + first}{self.after}"

    def __str__(self) -> str:
        return self.counted_from(1)


Remark = str | AboutStaff


class StaffError(UsageError):
    def __init__(self, before: str, staff: int, after: str) -> None:
        self.about = AboutStaff(before, staff, after)
        super().__init__(str(self.about))
