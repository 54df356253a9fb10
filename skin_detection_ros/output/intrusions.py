"""Converting foreground blobs to reported intrusions, with ROIs and 3D positions."""

import cv2
import numpy as np

from ..geometry.frame import Frame
from ..result import Hand, HandState, Intrusion, RangeSource, Roi
from ..runtime.jit import kernel
from ..scene.cell.change_detector import Change
from ..scene.cell.depth_change import tolerance
from ..scene.cell.intrusions import Blob, blobs_mask

_MIN_VALID = 0.3  # share of a region that must have depth
_OUTLIERS = 0.03  # share of the depths that is clipped at each end
_MIN_THICKNESS = 0.04  # metres
_HIDDEN_REACH = 0.15  # an intrusion is assumed to continue this many metres behind the robot


def report_intrusions(
    change: Change, frame: Frame, hands: list[Hand], robot: np.ndarray | None
) -> list[Intrusion]:
    """`robot` is the robot's mask in the thumbnail."""
    (height, width), (rows, columns) = frame.bgr.shape[:2], change.raised.shape
    scale = width / columns, height / rows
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


def _enlarged(blob: Blob, scale: tuple[float, float]) -> tuple[Roi, np.ndarray]:
    x0, y0, x1, y1 = (round(at * by) for at, by in zip(blob.box, 2 * scale, strict=True))
    roi = Roi(x0, y0, max(x1 - x0, 1), max(y1 - y0, 1))
    return roi, cv2.resize(blob.mask, roi[2:], interpolation=cv2.INTER_NEAREST)


def _touches(blob: Blob, hand: Hand, scale: tuple[float, float]) -> bool:
    x, y, width, height = hand.roi
    left, top, right, bottom = blob.box
    x0, x1 = int(x / scale[0]), int((x + width) / scale[0]) + 1
    y0, y1 = int(y / scale[1]), int((y + height) / scale[1]) + 1
    if x0 >= right or y0 >= bottom or x1 <= left or y1 <= top:
        return False
    under = blob.mask[max(y0 - top, 0) : y1 - top, max(x0 - left, 0) : x1 - left]
    return bool(cv2.countNonZero(under))


def _locate(
    intrusion: Intrusion,
    blob: Blob,
    change: Change,
    frame: Frame,
    hands: list[Hand],
) -> None:
    """Set the 3D position from depth, or else from its hands' ranges. Else it stays unknown."""
    assert frame.camera
    mask, depth, rays = blob.mask, change.depth, frame.camera.grid(change.raised.shape)
    ranged = [h for h in hands if h.position is not None and h.state != HandState.COLOR_ONLY]
    if depth is not None and cv2.countNonZero(depth[blob.window] * mask) > _MIN_VALID * blob.area:
        raised = mask & change.raised[blob.window]
        # Leave out the border, which has the background's depth.
        if cv2.countNonZero(raised) > blob.area / 4:
            mask = raised | cv2.erode(mask, np.ones((5, 5), np.uint8), borderValue=0)
        source, ranges = RangeSource.MEASURED, depth[blob.window][mask > 0]
        ordered = np.sort(ranges[ranges > 0] if ranges.any() else depth[depth > 0])
        outliers, median = int(_OUTLIERS * len(ordered)), ordered[len(ordered) // 2]
        ranges = np.where(ranges, ranges.clip(ordered[outliers], ordered[-1 - outliers]), median)
        uncertainty = float(tolerance(median))
    elif ranged:
        source, ranges = RangeSource.ESTIMATED, np.empty(blob.area, np.float32)
        for index, hand in enumerate(ranged):
            assert hand.position is not None
            ranges[index :: len(ranged)] = hand.position[2]
        uncertainty = max(hand.range_uncertainty or 0.0 for hand in ranged)
    else:
        source, ranges, uncertainty = RangeSource.UNKNOWN, np.ones(blob.area, np.float32), 0.0
    intrusion.points, low, high = _points(rays, mask, blob.box[0], blob.box[1], ranges)
    if source != RangeSource.UNKNOWN:
        pixel = high[2] * abs(rays[0, -1, 0] - rays[0, 0, 0]) / rays.shape[1]
        intrusion.position = (low + high) / 2
        intrusion.extent = np.maximum(high - low + 2 * pixel, _MIN_THICKNESS)
        intrusion.range_source, intrusion.range_uncertainty = source, uncertainty


@kernel
def _points(
    rays: np.ndarray, mask: np.ndarray, left: int, top: int, ranges: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mask's pixels at these depths, and the corners of the box around them."""
    points, count = np.empty((len(ranges), 3), np.float32), 0
    low, high = np.full(3, np.inf), np.full(3, -np.inf)
    for y in range(mask.shape[0]):
        for x in range(mask.shape[1]):
            if mask[y, x]:
                for axis in range(3):
                    value = points[count, axis] = rays[top + y, left + x, axis] * ranges[count]
                    low[axis], high[axis] = min(low[axis], value), max(high[axis], value)
                count += 1
    return points, low, high


def _extend(intrusion: Intrusion, blob: Blob, robot: np.ndarray, rays: np.ndarray) -> None:
    """Add the points that the robot may hide, at the range where the intrusion passes behind it."""
    assert intrusion.points is not None
    # The separation then assumes that it touches the robot.
    if intrusion.range_source != RangeSource.MEASURED:
        return
    away = cv2.distanceTransform(~blobs_mask([blob], robot.shape), cv2.DIST_L2, 3)
    contact = rays[(robot > 0) & (away < 3)]
    if len(contact):
        points = intrusion.points
        apart = np.abs(points[:, :2] / points[:, 2:] - contact[len(contact) // 2, :2]).sum(axis=1)
        z = np.median(points[np.argsort(apart)[:15], 2])
        pixel = z * abs(rays[0, -1, 0] - rays[0, 0, 0]) / rays.shape[1]
        hidden = rays[::2, ::2][((robot > 0) & (away * pixel < _HIDDEN_REACH))[::2, ::2]]
        intrusion.points = np.vstack([points, hidden * z])
