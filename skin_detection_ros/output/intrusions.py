"""The regions that differ from the empty cell, as they are reported: in pixels and in metres."""

import cv2
import numpy as np

from ..geometry.frame import Frame
from ..result import Hand, HandState, Intrusion, RangeSource, Roi
from ..scene.cell.depth_change import tolerance
from ..scene.cell.intrusions import Blob, painted
from ..scene.cell.watch import Change

_LEAST_VALID = 0.3  # of a region must have depth
_STRAY = 0.03  # of the depths at either end may be
_LEAST_THICKNESS = 0.04  # metres
_HIDDEN_REACH = 0.15  # metres by which what goes behind the robot is taken to go on


def report_intrusions(
    change: Change, frame: Frame, hands: list[Hand], robot: np.ndarray | None
) -> list[Intrusion]:
    """`robot` is the thumbnail's mask of it."""
    scale = np.divide(frame.bgr.shape[1::-1], change.raised.shape[::-1])
    intrusions = []
    for blob in change.blobs:
        intrusion = Intrusion(*_enlarged(blob, scale))
        own = [hand for hand in hands if _touches(blob, hand, scale)]
        own = own or (hands if blob.is_arm else [])
        intrusion.has_hand = any(hand.state != HandState.COLOR_ONLY for hand in own) or (
            sum(hand.area for hand in own) > intrusion.area / 4
        )
        if frame.camera:
            _locate(intrusion, blob, change, frame, own)
            if robot is not None and blob.is_by_robot and not blob.is_resting:
                _extend(intrusion, blob, robot, frame.camera.grid(robot.shape))
        intrusions.append(intrusion)
    return intrusions


def _enlarged(blob: Blob, scale: np.ndarray) -> tuple[Roi, np.ndarray]:
    (x0, y0), (x1, y1) = np.rint(np.reshape(blob.box, (2, 2)) * scale).astype(int).tolist()
    roi = Roi(x0, y0, max(x1 - x0, 1), max(y1 - y0, 1))
    return roi, cv2.resize(blob.mask, roi[2:], interpolation=cv2.INTER_NEAREST)


def _touches(blob: Blob, hand: Hand, scale: np.ndarray) -> bool:
    x, y, width, height = hand.roi
    (x0, y0), (x1, y1) = np.array([(x, y), (x + width, y + height)]) / scale - blob.box[:2]
    return bool(
        blob.mask[
            max(int(y0), 0) : max(int(y1) + 1, 0), max(int(x0), 0) : max(int(x1) + 1, 0)
        ].any()
    )


def _locate(
    intrusion: Intrusion,
    blob: Blob,
    change: Change,
    frame: Frame,
    hands: list[Hand],
) -> None:
    """By depth, or else at the ranges of its hands. Without either its range stays unknown."""
    assert frame.camera
    inside, depth, rays = blob.mask > 0, change.depth, frame.camera.grid(change.raised.shape)
    ranged = [h for h in hands if h.position is not None and h.state != HandState.COLOR_ONLY]
    if (
        depth is not None
        and np.count_nonzero(depth[blob.window][inside]) > _LEAST_VALID * blob.area
    ):
        inside &= depth[blob.window] > 0
        raised = inside & (change.raised[blob.window] > 0)
        # The rest of a thing that stands clear of the cell is its rim and its shadow.
        inside = raised if np.count_nonzero(raised) > 0.6 * np.count_nonzero(inside) else inside
        source, ranges = RangeSource.MEASURED, depth[blob.window][inside]
        ordered, stray = np.sort(ranges), int(_STRAY * len(ranges))
        ranges = ranges.clip(ordered[stray], ordered[-1 - stray])
        uncertainty = float(tolerance(ordered[len(ordered) // 2]))
    elif ranged:
        source = RangeSource.ESTIMATED
        ranges = np.resize([hand.position[2] for hand in ranged], blob.area)  # type: ignore[index]
        uncertainty = max(hand.range_uncertainty or 0.0 for hand in ranged)
    else:
        intrusion.points = rays[blob.window][inside]
        return
    points = rays[blob.window][inside] * ranges[:, None]
    low, high = points.min(axis=0), points.max(axis=0)
    pixel = high[2] * abs(rays[0, -1, 0] - rays[0, 0, 0]) / rays.shape[1]
    intrusion.position = (low + high) / 2
    intrusion.extent = np.maximum(high - low + 2 * pixel, _LEAST_THICKNESS)
    intrusion.range_source, intrusion.range_uncertainty = source, uncertainty
    intrusion.points = points


def _extend(intrusion: Intrusion, blob: Blob, robot: np.ndarray, rays: np.ndarray) -> None:
    """Add points for what the robot may hide of it, at the range at which it goes behind."""
    assert intrusion.points is not None
    if intrusion.range_source != RangeSource.MEASURED:  # it is then taken to touch the robot
        return
    away = cv2.distanceTransform(~painted([blob], robot.shape), cv2.DIST_L2, 3)
    contact = rays[(robot > 0) & (away < 3)]
    if len(contact):
        points = intrusion.points
        apart = np.abs(points[:, :2] / points[:, 2:] - contact[len(contact) // 2, :2]).sum(axis=1)
        z = np.median(points[np.argsort(apart)[:15], 2])
        pixel = z * abs(rays[0, -1, 0] - rays[0, 0, 0]) / rays.shape[1]
        hidden = rays[::2, ::2][((robot > 0) & (away * pixel < _HIDDEN_REACH))[::2, ::2]]
        intrusion.points = np.vstack([points, hidden * z])
