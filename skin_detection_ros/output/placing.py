"""Transforming a result into another frame, and converting it to a point cloud."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..geometry.pose import moved
from ..result import Hand, Intrusion, RangeSource, Result

_VOXEL = 0.02  # metres


def in_frame(result: Result, pose: np.ndarray) -> Result:
    """`pose` (4, 4) is the optical frame in the target. Extents become axis-aligned boxes there."""

    def point(value: np.ndarray | None) -> np.ndarray | None:
        return None if value is None else moved(value, pose)

    def placed(thing: Any) -> Any:
        if thing.position is None:
            return thing
        thing = replace(thing, position=point(thing.position), points=point(thing.points))
        thing.extent = np.abs(pose[:3, :3]) @ thing.extent
        if isinstance(thing, Hand) and thing.velocity is not None:
            thing.velocity = pose[:3, :3] @ thing.velocity
        if isinstance(thing, Hand) and thing.palm_pose is not None:
            thing.palm_pose = pose @ thing.palm_pose
        return thing

    gap = result.separation
    gap = gap and gap._replace(
        robot_point=point(gap.robot_point), human_point=point(gap.human_point)
    )
    hands, intrusions = ([*map(placed, things)] for things in (result.hands, result.intrusions))
    return replace(result, hands=hands, intrusions=intrusions, separation=gap)


def obstacle_cloud(things: list[Hand | Intrusion]) -> np.ndarray | None:
    """Points (n, 3), one per voxel. None if any range is unknown, as a gap would mean clear."""
    if any(thing.range_source == RangeSource.UNKNOWN for thing in things):
        return None
    points = np.vstack([np.zeros((0, 3)), *(t.points for t in things if t.points is not None)])
    voxels = np.floor(points / _VOXEL).astype(np.int64) @ (1, 1 << 20, 1 << 40)
    return points[np.unique(voxels, return_index=True)[1]].astype(np.float32)
