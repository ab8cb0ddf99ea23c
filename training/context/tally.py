"""Costs that remember what they are made of, so that the reader's own code gives the features of a reading."""

import numpy as np

from scorewright.omr.assemble.common.costs import Costs


class Tally(float):
    """A cost, with how many times it holds each of the `Costs`."""

    __slots__ = ("parts",)
    parts: np.ndarray

    def __new__(cls, value: float, parts: np.ndarray) -> "Tally":
        tally = super().__new__(cls, value)
        tally.parts = parts
        return tally

    def __add__(self, other: float) -> "Tally":
        return Tally(float(self) + float(other), self.parts + other.parts if isinstance(other, Tally) else self.parts)

    def __mul__(self, factor: float) -> "Tally":
        return Tally(float(self) * factor, self.parts * factor)

    __radd__, __rmul__ = __add__, __mul__


def tallied(costs: Costs) -> Costs:
    return Costs(*map(Tally, costs, np.eye(len(costs))))
