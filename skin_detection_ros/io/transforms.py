"""A minimal tf buffer for reading bags without ROS."""

from collections import deque
from typing import Any

import numpy as np

from ..geometry.pose import transform_matrix
from .encodings import seconds_of

_KEPT, _STALE = 200, 0.15  # transforms kept per frame; and their greatest age in seconds


class Transforms:
    def __init__(self) -> None:
        self._edges: dict[str, tuple[str, deque[tuple[float | None, Any]]]] = {}

    def add(self, message: Any, is_static: bool) -> None:
        for one in message.transforms:
            parent, child = one.header.frame_id.lstrip("/"), one.child_frame_id.lstrip("/")
            if is_static or self._edges.get(child, ("",))[0] != parent:
                self._edges[child] = parent, deque(maxlen=_KEPT)
            stamp = seconds_of(one.header)
            self._edges[child][1].append((None if is_static else stamp, one.transform))

    def pose(self, frame: str, stamp: float, target: str) -> np.ndarray | None:
        """A frame's pose (4, 4) in the target, from the transforms nearest to the stamp."""
        ours, theirs = (self._in_ancestors(name.lstrip("/"), stamp) for name in (frame, target))
        shared = next((name for name in ours if name in theirs), None)
        return None if shared is None else np.linalg.inv(theirs[shared]) @ ours[shared]

    def _in_ancestors(self, frame: str, stamp: float) -> dict[str, np.ndarray]:
        poses = {frame: np.eye(4)}
        while frame in self._edges and (parent := self._edges[frame][0]) not in poses:
            ages = [0 if at is None else abs(at - stamp) for at, _ in self._edges[frame][1]]
            if min(ages) > _STALE:
                break
            edge = transform_matrix(self._edges[frame][1][int(np.argmin(ages))][1])
            poses[parent], frame = edge @ poses[frame], parent
        return poses
