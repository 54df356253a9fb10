"""Sharing a budget of CPU time among tasks, by priority."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .config import TrackerConfig


class Task(NamedTuple):
    priority: float  # from 1 up it is due. An infinite one may borrow
    cost: float  # ms
    run: Callable[[], None]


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
        while task := max(tasks(), key=lambda task: task.priority, default=None):
            is_due = task.priority >= 1 and self._credit >= config.most_credit / task.priority
            is_due |= task.priority == math.inf
            if not is_due or (spent + task.cost > limit and not is_first):
                return
            task.run()
            self._credit, spent, is_first = self._credit - task.cost, spent + task.cost, False
