"""Sharing a budget of CPU time among tasks, by priority."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from .config import TrackerConfig


class Task(NamedTuple):
    priority: float  # the task is due from 1 up
    cost: float  # ms
    run: Callable[[], None]
    may_borrow: bool = False  # it runs even without credit
    is_urgent: bool = False  # it may exceed the usual limit per frame


class Scheduler:
    """A token bucket. A task of higher priority may use more of the remaining credit."""

    def __init__(self, config: TrackerConfig) -> None:
        self._config, self._credit = config, config.max_credit

    def run(self, tasks: Callable[[], Iterable[Task]], interval: float, spent: float) -> None:
        """Run one frame's tasks. They are listed again after each one, as it may create more.

        `spent` is the ms that the frame has already taken. At least one due task always runs.
        """
        config = self._config
        income = config.budget * min(interval, 1.0)
        self._credit = min(self._credit, config.max_credit) + income
        limit, is_first = max(config.frame_limit, 500 * min(interval, 1.0)), True
        while task := max(filter(self._is_due, tasks()), key=lambda t: t.priority, default=None):
            room = max(limit, config.urgent_frame_limit * task.is_urgent)
            if spent + task.cost > room and not is_first:
                return
            task.run()
            self._credit, spent, is_first = self._credit - task.cost, spent + task.cost, False

    def _is_due(self, task: Task) -> bool:
        is_affordable = self._credit * task.priority >= self._config.max_credit
        return task.may_borrow or (task.priority >= 1 and is_affordable)
