"""What the pipeline returns."""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np

NO_GESTURE, STOP_SIGN, RESUME_SIGN, OFFERED = "none", "open_palm", "thumbs_up", "offered"


class Roi(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def window(self) -> tuple[slice, slice]:
        """For indexing: `image[roi.window]`."""
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    @staticmethod
    def around(points: np.ndarray, shape: tuple[int, ...], margin: float = 0) -> "Roi":
        """The box around points (n, 2), inside an image of this shape. It is never empty."""
        xs, ys = points.T.tolist()
        left, top = min(xs) - margin, min(ys) - margin
        right, bottom = max(xs) + margin, max(ys) + margin
        x, y = int(min(max(left, 0), shape[1] - 1)), int(min(max(top, 0), shape[0] - 1))
        width, height = int(min(right + 1, shape[1])) - x, int(min(bottom + 1, shape[0])) - y
        return Roi(x, y, max(width, 1), max(height, 1))

    def trim(self, mask: np.ndarray) -> "tuple[Roi, np.ndarray]":
        """Crop this ROI and its mask to the mask's bounding box. An empty mask is left as it is."""
        inner = Roi(*cv2.boundingRect(mask))
        if not inner.width:
            return self, mask
        return inner._replace(x=self.x + inner.x, y=self.y + inner.y), mask[inner.window]


class HandState(IntEnum):
    COLOR_ONLY = 0  # a skin-colored region, from a method with no detector
    VERIFIED = 1  # visible in this frame, with landmarks
    HELD = 2  # visible in this frame, without landmarks
    PREDICTED = 3  # hidden or lost; reported at its predicted position


class RangeSource(IntEnum):
    UNKNOWN = 0
    ESTIMATED = 1  # from the hand's size
    MEASURED = 2  # from depth


class Status(IntEnum):
    STARTING = 0
    OK = 1
    DEGRADED = 2
    BLIND = 3


class Verdict(NamedTuple):
    state: Status
    reason: str = ""


def worst(*verdicts: Verdict | None) -> Verdict:
    """The most severe verdict, or the first of several. None is skipped."""
    return max(filter(None, verdicts), key=lambda verdict: verdict.state)


@dataclass(eq=False)
class Hand:
    id: int
    state: HandState
    roi: Roi
    mask: np.ndarray = field(repr=False)  # uint8, 0 or 255, the ROI's size
    confidence: float  # 0 to 1
    landmarks: np.ndarray | None = field(default=None, repr=False)  # (21, 2), pixels
    pixels_per_metre: float | None = None  # image scale at the hand, assuming an average adult hand
    scale_error: float | None = None  # relative error of `pixels_per_metre`
    gesture: str = NO_GESTURE
    gesture_confidence: float = 0.0
    range_source: RangeSource = RangeSource.UNKNOWN
    position: np.ndarray | None = None  # (3,), metres in the optical frame
    extent: np.ndarray | None = None  # (3,), the sides of a box around `position` that holds it
    velocity: np.ndarray | None = None  # (3,), metres per second
    range_uncertainty: float | None = None  # metres, along the line of sight
    range_by_size: float | None = None  # z as estimated from the hand's size alone
    points: np.ndarray | None = field(default=None, repr=False)  # (n, 3), on its visible surface
    # (4, 4): the palm's center, with x toward the fingers and z out of the palm.
    palm_pose: np.ndarray | None = field(default=None, repr=False)
    offered: bool = False  # it is open, palm up and still

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    def as_dict(self) -> dict[str, Any]:
        """For JSON."""
        return {
            "id": self.id,
            "state": self.state.name.lower(),
            "roi": self.roi._asdict(),
            "area": self.area,
            "confidence": round(self.confidence, 3),
            "gesture": self.gesture,
            "gesture_confidence": round(self.gesture_confidence, 3),
            "landmarks": _listed(self.landmarks),
            **_metres(self),
            "velocity": _listed(self.velocity),
            "palm_pose": _listed(self.palm_pose),
            "offered": self.offered,
        }

    def __eq__(self, other: object) -> bool:
        same = isinstance(other, Hand) and np.array_equal(self.mask, other.mask)
        return same and self.as_dict() == other.as_dict()  # type: ignore[attr-defined]


@dataclass(eq=False)
class Intrusion:
    """A region that differs from the reference of the empty cell. Its fields are as for `Hand`."""

    roi: Roi
    mask: np.ndarray = field(repr=False)
    has_hand: bool = False  # a reported hand is part of it
    range_source: RangeSource = RangeSource.UNKNOWN
    position: np.ndarray | None = None
    extent: np.ndarray | None = None
    range_uncertainty: float | None = None
    points: np.ndarray | None = field(default=None, repr=False)

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    def as_dict(self) -> dict[str, Any]:
        return {
            "roi": self.roi._asdict(),
            "area": self.area,
            "has_hand": self.has_hand,
            **_metres(self),
        }


def _metres(thing: Hand | Intrusion) -> dict[str, Any]:
    return {
        "range_source": thing.range_source.name.lower(),
        "range_uncertainty": thing.range_uncertainty and round(thing.range_uncertainty, 3),
        "position": _listed(thing.position),
        "extent": _listed(thing.extent),
    }


def _listed(array: np.ndarray | None) -> list | None:
    return None if array is None else array.round(3).tolist()


class Separation(NamedTuple):
    """From the nearest hand or intrusion to the robot. Points are in the optical frame."""

    distance: float  # metres; infinite if there is nobody
    link: str = ""
    robot_point: np.ndarray | None = None  # (3,)
    human_point: np.ndarray | None = None
    robot_speed: float = math.nan  # metres per second of the robot's fastest point; NaN if unknown
    human_speed: float = math.nan
    uncertainty: float = 0.0  # metres by which the true distance may be smaller

    def as_dict(self) -> dict[str, Any]:
        """For JSON, in which what is unknown or infinite is null."""
        points = {
            "robot_point": _listed(self.robot_point),
            "human_point": _listed(self.human_point),
        }
        numbers = {k: v for k, v in self._asdict().items() if isinstance(v, float)}
        known = {k: round(v, 3) if math.isfinite(v) else None for k, v in numbers.items()}
        return {"link": self.link, **points, **known}


@dataclass(frozen=True)
class Result:
    mask: np.ndarray  # uint8, 0 or 255, the image's size
    hands: list[Hand]
    sight: Verdict  # when BLIND, an empty mask means "cannot see" and not "no hand"
    intrusions: list[Intrusion] = field(default_factory=list)
    separation: Separation | None = None  # None without a robot, or while its pose is unknown
    # Thumbnail of the signed distance to the robot's outline, positive inside.
    robot_cover: np.ndarray | None = field(default=None, repr=False)

    @property
    def things(self) -> list[Hand | Intrusion]:
        return [*self.hands, *self.intrusions]

    @cached_property
    def robot_mask(self) -> np.ndarray:
        """The padded robot's mask, without the hands and intrusions in front of it."""
        if self.robot_cover is None:
            return np.zeros(self.mask.shape, np.uint8)
        levels = np.clip(128 + 50 * self.robot_cover, 0, 255).astype(np.uint8)
        mask = cv2.compare(cv2.resize(levels, self.mask.shape[::-1]), 128, cv2.CMP_GE)
        for thing in self.things:
            mask[thing.roi.window] &= ~thing.mask
        return mask

    @property
    def unexplained_motion(self) -> bool:
        """Whether any intrusion, moving or still, has no hand in it."""
        return not all(intrusion.has_hand for intrusion in self.intrusions)

    @cached_property
    def intrusion_mask(self) -> np.ndarray:
        """The mask of all intrusions, in the same format as `mask`."""
        mask = np.zeros(self.mask.shape, np.uint8)
        for intrusion in self.intrusions:
            mask[intrusion.roi.window] |= intrusion.mask
        return mask
