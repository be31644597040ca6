"""A log-likelihood that is a sum over groups of rows, taken a run of whole groups at a time."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, Self, TypeVar

import numpy as np

from estimation.memory import check_memory
from estimation.model.design.matrix import Design
from estimation.model.fitting.likelihood import CHEAP_INFORMATION, add_up
from estimation.model.fitting.solver import Evaluation
from estimation.parallel import ordered_map
from estimation.values import Floats, Indices

Part = TypeVar("Part")
Share = tuple[float, Floats, Floats | None]  # of the value, the score and the curvature


class SumOfParts(ABC, Generic[Part]):
    exact_curvature = True

    def __init__(self, parts: Sequence[Part], rows: int, width: int) -> None:
        self.parts, self._work = parts, rows * width**2

    @abstractmethod
    def of_part(self, part: Part, beta: Floats, curvature: bool) -> Share: ...

    def cheap_curvature(self, problems: int) -> bool:
        return problems == 1 or problems * self._work <= CHEAP_INFORMATION

    def of_problems(self, problems: Indices) -> Self:
        return self

    def evaluate(self, betas: Floats, curvature: bool = False) -> Evaluation:
        def of_part(part: Part) -> tuple[Floats, Floats, Floats | None]:
            values, scores, curvatures = zip(*(self.of_part(part, beta, curvature) for beta in betas), strict=True)
            return np.array(values), np.array(scores), np.array(curvatures) if curvature else None

        return Evaluation(*add_up(ordered_map(of_part, self.parts)))

    def values(self, betas: Floats) -> Floats:
        return self.evaluate(betas).values


def require_room(design: Design) -> None:
    """The parts hold every column written out."""
    if (size := 10 * design.rows * design.width) > 1e8:
        check_memory(size, "Use fewer rows or levels.", "The fit")
