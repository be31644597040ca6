"""The states that undo and redo move between."""

from collections.abc import Hashable

from estimation.project.project import Project

_MOST_DATASETS = 3  # each holds a whole table in memory


class History:
    def __init__(self, first: Project) -> None:
        self._states, self._place = [first], 0
        self._gesture: Hashable = None

    def has_data_of(self, state: Project) -> bool:
        return any(each.source is state.source for each in self._states)

    @property
    def current(self) -> Project:
        return self._states[self._place]

    @property
    def can_undo(self) -> bool:
        return self._place > 0

    @property
    def can_redo(self) -> bool:
        return self._place < len(self._states) - 1

    def add(self, state: Project, gesture: Hashable = None) -> None:
        """States in a row with the same `gesture`, such as the moves of one slider, are undone together."""
        if state == self.current:
            return
        is_new_data = state.source is not self.current.source
        self._place += gesture is None or gesture != self._gesture
        self._states[self._place :] = [state]
        self._gesture = gesture
        if is_new_data:
            recent = list(dict.fromkeys(each.source for each in self._states))[-_MOST_DATASETS:]
            self._states = [each for each in self._states if each.source in recent]
            self._place = len(self._states) - 1

    def move(self, steps: int) -> None:
        self._place = min(max(self._place + steps, 0), len(self._states) - 1)
        self._gesture = None
