"""The self-filter: renders the robot in each frame, and removes false hands that lie on it."""

from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..geometry.frame import Frame
from ..geometry.pose import moved
from ..result import Hand, HandState, Intrusion, Roi, Separation, Status, Verdict
from ..scene.change import dilated
from ..scene.timeline import Moment
from .loading import Robot
from .model import RobotModel, Surface
from .rendering import contradicts, draw
from .separation import separation

_MOSTLY, _IN_FRONT = 0.6, 0.25  # shares of a hand's pixels: on the robot, and nearer than it
# A hand above this confidence is kept even on the robot.
_TRUSTED = {HandState.VERIFIED: 0.98, HandState.HELD: 0.79}
_GRACE_SECONDS = 0.25  # depth may disagree for this long after it last agreed, as joint states lag
_WRONG_SECONDS = 0.5  # the status stays DEGRADED this long after depth contradicted the pose
_NO_CAMERA = "The robot can't be drawn without a calibrated CameraInfo. Calibrate the camera."
_NO_POSE = "The camera's pose in {} is unknown. Publish its transform, or set camera_pose."
_WRONG_POSE = Verdict(
    Status.DEGRADED,
    "depth contradicts the robot as it is drawn, or the robot is mostly hidden; check camera_pose "
    "or the camera's transform, and the joint states",
)


class PlacedRobot(NamedTuple):
    """The robot in one frame. Its masks have the thumbnail's size."""

    model: RobotModel
    surface: Surface
    padding: float
    cover: np.ndarray
    mask: np.ndarray
    in_front: np.ndarray | None  # mask of the pixels whose depth is nearer than the robot
    scale: float  # image pixels per thumbnail pixel

    def separation(self, things: list[Hand | Intrusion]) -> Separation:
        return separation(self.model, self.surface, things, self.padding)


class SelfFilter:
    def __init__(self) -> None:
        self._last: tuple[RobotModel, np.ndarray] | None = None
        self._false: set[int] = set()  # the ids of the tracks that are on the robot
        self._wrong_until = self._agreed_at = -np.inf

    def place(
        self,
        robot: Robot | None,
        frame: Frame,
        depth: np.ndarray | None,
        shape: tuple[int, ...],
        padding: float,
        moment: Moment,
    ) -> tuple[PlacedRobot | None, Verdict | None]:
        """Return the robot if its pose is known, and any fault. `depth` is a thumbnail."""
        last, self._last = self._last, None
        if robot is None or robot.model is None:
            return None, robot.fault if robot else None
        model, camera, pose = robot.model, frame.camera, frame.camera_pose
        try:
            points = model.points(frame.joints or {})
            if camera is None or pose is None:
                raise InputError(_NO_POSE.format(model.kinematics.root) if camera else _NO_CAMERA)
        except InputError as error:
            return None, Verdict(Status.DEGRADED, str(error))
        self._last, speeds = (model, points), np.full(len(points), np.nan, np.float32)
        if last and last[0] is model and moment.is_timed:
            steps = points - last[1]
            speeds = np.sqrt(np.einsum("ij,ij->i", steps, steps)) / np.float32(moment.interval)
        surface = Surface(moved(points, np.linalg.inv(pose)), speeds)
        rendering, scale = draw(model, surface, camera, shape, padding), camera.width / shape[1]
        if depth is not None:
            if not contradicts(rendering, depth, padding, camera.matrix[0, 0] / scale):
                self._agreed_at = moment.now
            elif moment.now - self._agreed_at > _GRACE_SECONDS:
                self._wrong_until = moment.now + _WRONG_SECONDS
        in_front = None if depth is None else rendering.in_front(depth)
        placed = PlacedRobot(
            model, surface, padding, rendering.cover, rendering.mask, in_front, scale
        )
        return placed, _WRONG_POSE if moment.now < self._wrong_until else None

    def real_hands(
        self, hands: list[Hand], robot: PlacedRobot, intruding: np.ndarray, empty: np.ndarray | None
    ) -> list[Hand]:
        """Remove false hands. `intruding` and `empty` mask the intrusions and the empty cell."""
        own, false = robot.mask if empty is None else robot.mask | dilated(empty, 1), set()
        for hand in hands:
            if hand.state == HandState.PREDICTED:
                false |= self._false & {hand.id}
            elif _is_robot(hand, robot, own, intruding):
                false.add(hand.id)
        self._false = false
        return [hand for hand in hands if hand.id not in false]


def _is_robot(hand: Hand, robot: PlacedRobot, own: np.ndarray, intruding: np.ndarray) -> bool:
    """A hand on the robot or its shadow is false unless confidence, depth or an arm supports it."""
    # Depth and the arm are better evidence than a track that has no landmarks.
    is_trusted = hand.state == HandState.VERIFIED or robot.in_front is None
    if is_trusted and hand.confidence > _TRUSTED.get(hand.state, 1.0):
        return False
    step = max(round(robot.scale), 1)
    pixels = (np.argwhere(hand.mask[::step, ::step]) * step + hand.roi[1::-1]) / robot.scale
    at = tuple(np.minimum(pixels.astype(int), np.subtract(robot.mask.shape, 1)).T)
    if np.count_nonzero(own[at]) <= _MOSTLY * len(pixels):
        return False
    if robot.in_front is not None and np.count_nonzero(robot.in_front[at]) > _IN_FRONT * len(
        pixels
    ):
        return False
    around = Roi.around(pixels[:, ::-1], intruding.shape, 3 + np.ptp(pixels, axis=0).max() / 3)
    return hand.state == HandState.COLOR_ONLY or not intruding[around.window].any()
