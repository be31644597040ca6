"""Results as a graph of stages, each computed again only when what it reads or needs has changed."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from estimation.errors import InputError
from estimation.project.analysis import Analysis

Value = TypeVar("Value", covariant=True)


@dataclass(frozen=True, eq=False)
class Stage(Generic[Value]):
    """`compute` is given the values of `needs`, then what `reads` picks from the analysis, and nothing else."""

    name: str
    compute: Callable[..., Value]
    needs: tuple["Stage[Any]", ...] = ()
    reads: Callable[[Analysis], tuple[Any, ...]] = lambda _: ()
    slow: bool = False  # waits until the quick stages that are wanted are done
    instant: bool = False  # never looks at the rows, so it need not wait for the worker
    stands_in_early: bool = True  # whether a view that needs it may be drawn from the part that has come
    draws_again: bool = False  # so it is not instant with more draws than are kept
    instead: Callable[[Analysis], "Stage[Any] | None"] = lambda _: None  # one whose result it is, under these choices


@dataclass(frozen=True, eq=False)
class Task:
    """A stage with its inputs. It holds nothing that changes, so any thread may run it."""

    stage: Stage[Any]
    needed: tuple["Result", ...]
    choices: tuple[Any, ...]

    def same_as(self, other: "Task") -> bool:
        return (self.stage, self.needed, self.choices) == (other.stage, other.needed, other.choices)

    @property
    def inherited_error(self) -> InputError | None:
        return next((each.error for each in self.needed if each.error), None)

    def run(self) -> "Result":
        if error := self.inherited_error:
            return Result(self, error=error)
        start = time.perf_counter()
        try:
            value = self.stage.compute(*(each.value for each in self.needed), *self.choices)
        except InputError as error:
            return Result(self, error=error.with_traceback(None))
        except MemoryError:
            return Result(self, error=InputError("There is not enough free memory for this. Try fewer rows or terms."))
        return Result(self, value, seconds=time.perf_counter() - start)


@dataclass(frozen=True, eq=False)
class Result:
    task: Task
    value: Any = None
    error: InputError | None = None
    seconds: float = 0.0


class Results:
    """The latest result of each stage, stamped with its inputs."""

    def __init__(self) -> None:
        self.latest: dict[Stage[Any], Result] = {}

    def status(self, stage: Stage[Any], analysis: Analysis) -> Result | Task:
        """The stage's result for this analysis if it is known; otherwise the next task on the way to it."""
        if other := stage.instead(analysis):
            return self.status(other, analysis)
        needed = []
        for need in stage.needs:
            found = self.status(need, analysis)
            if isinstance(found, Task):
                return found
            needed.append(found)
        task, known = Task(stage, tuple(needed), stage.reads(analysis)), self.latest.get(stage)
        return known if known and known.task.same_as(task) else task

    def put(self, stage: Stage[Any], analysis: Analysis, value: object) -> None:
        """Supply the value of a stage that needs no other, such as the data of a project."""
        task, known = Task(stage, (), stage.reads(analysis)), self.latest.get(stage)
        if not (known and known.value is value and known.task.same_as(task)):
            self.add(Result(task, value))

    def error(self, stage: Stage[Any], analysis: Analysis) -> InputError | None:
        """Why the stage failed, if it has been tried."""
        found = self.status(stage, analysis)
        return found.error if isinstance(found, Result) else None

    def copy(self) -> "Results":
        twin = Results()
        twin.latest = dict(self.latest)
        return twin

    def adopt(self, other: "Results", analysis: Analysis) -> None:
        for stage in other.latest:
            while isinstance(task := self.status(stage, analysis), Task):
                if (known := other.latest.get(task.stage)) is None or not known.task.same_as(task):
                    break
                self.add(known)

    def add(self, result: Result) -> None:
        self.latest[result.task.stage] = result

    def get(self, stage: Stage[Value], analysis: Analysis) -> Value:
        """Compute here and now."""
        while isinstance(found := self.status(stage, analysis), Task):
            self.add(found.run())
        if found.error:
            raise found.error
        value: Value = found.value
        return value
