"""MediaPipe's landmark network: 21 points of a hand that stands upright in a crop."""

import math

import numpy as np
from ai_edge_litert.schema_py_generated import ModelT

from ..geometry import skeleton
from ..geometry.crops import Crop
from ..geometry.skeleton import Pose
from ..runtime.litert import Network, packed, unit_rgb

_SIDE = 224
# Presence needed on the first pass, and for the points to be used.
_REJECTED, _MIN_PRESENCE = 0.1, 0.5


class Landmarker:
    def __init__(self, model: bytes) -> None:
        edited = ModelT.InitFromPackedBuf(model)  # its last hidden layer becomes a fifth output
        graph = edited.subgraphs[0]
        graph.outputs = [*graph.outputs, graph.operators[-1].inputs[0]]
        self._network = Network(packed(edited))

    def __call__(self, bgr: np.ndarray, crop: Crop) -> Pose:
        sample = unit_rgb(crop.sample(bgr, _SIDE))
        points, presence, is_right, shape, embedding = self._network(sample)
        points, handedness = points.reshape(21, 3), 2 * float(is_right[0]) - 1
        pixels, depths = (
            crop.to_picture(points[:, :2] - 0.5, _SIDE),
            points[:, 2] * crop.size / _SIDE,
        )
        cos, sin = math.cos(crop.angle), math.sin(crop.angle)
        shape = shape.reshape(21, 3) @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        return Pose(float(presence[0]), pixels, shape, embedding, handedness, depths)

    def find(
        self, bgr: np.ndarray, box: Crop, last: np.ndarray | None, turns: int = 1
    ) -> Pose | None:
        """Landmarks of the hand in a box. Without the `last` points, a first pass finds the crop.

        The box's angle may be wrong, so up to four rotations (`turns`) are tried.
        """
        if last is not None:
            pose = self(bgr, skeleton.landmark_crop(last))
            fits = math.dist(pose.points.mean(axis=0), box.center) < 0.4 * box.size
            return pose if fits and pose.presence >= _MIN_PRESENCE else None
        for turn in (0, math.pi, math.pi / 2, -math.pi / 2)[:turns]:
            rough = self(bgr, Crop(box.x, box.y, 1.5 * box.size, box.angle + turn))
            if rough.presence > _REJECTED and (found := self.find(bgr, box, rough.points)):
                return found
        return None
