"""Sharing a budget of CPU time among tasks, by priority."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from .config import TrackerConfig


class Task(NamedTuple):
    priority: float  # from 1 up it is due
    cost: float  # ms
    run: Callable[[], None]
    may_borrow: bool = False  # it runs whatever the credit
    is_urgent: bool = False  # it may make the frame longer


class Scheduler:
    """A token bucket. The higher a task's priority, the lower it may run the credit."""

    def __init__(self, config: TrackerConfig) -> None:
        self._config, self._credit = config, config.most_credit

    def run(self, tasks: Callable[[], Iterable[Task]], interval: float, spent: float) -> None:
        """Do one frame's tasks. They are listed anew after each, which may have given rise to more.

        `spent` is the ms that the frame has already taken. However many, one task may still run.
        """
        config = self._config
        income = config.budget * min(interval, 1.0)
        self._credit = min(self._credit, config.most_credit) + income
        limit, is_first = max(config.frame_limit, 500 * min(interval, 1.0)), True
        while task := max(filter(self._is_due, tasks()), key=lambda t: t.priority, default=None):
            room = max(limit, config.urgent_frame_limit * task.is_urgent)
            if spent + task.cost > room and not is_first:
                return
            task.run()
            self._credit, spent, is_first = self._credit - task.cost, spent + task.cost, False

    def _is_due(self, task: Task) -> bool:
        is_affordable = self._credit * task.priority >= self._config.most_credit
        return task.may_borrow or (task.priority >= 1 and is_affordable)
