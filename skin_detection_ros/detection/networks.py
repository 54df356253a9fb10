"""MediaPipe's palm and landmark networks on LiteRT: crops in, picture coordinates out."""

import math
from functools import cache, cached_property, partial
from typing import NamedTuple

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from ai_edge_litert.schema_py_generated import Model, TensorType

from ..geometry.crops import Crop, angle_of
from .weights import read_weights, weights_folder

_PALM, _LITE, _FULL = "palm_detection_lite", "hand_landmark_lite", "hand_landmark_full"
_PALM_SIDE, _QUICK_SIDE, _LANDMARK_SIDE = 192, 128, 224
_LEAST_PALM_SCORE = 0.3
_UNIT = np.arange(256, dtype=np.float32) / 255
_USUAL_SKIN = np.array([125.0, 150.0, 200.0])
_LEVELS = np.arange(256)[None, :, None] / 255

# The networks miss most gloves, and more dark hands than light ones. So they may be shown a crop
# whose channels are bent to turn one BGR color, its tone, into that of usual skin.
Tone = np.ndarray | None


def unlike_skin(bgr: np.ndarray) -> Tone:
    """The color as a tone, unless the networks do well on it as it is."""
    blue, green, red = bgr
    return None if red > 110 and red > 1.08 * max(blue, green) else bgr


def _sample(bgr: np.ndarray, crop: Crop, side: int, tone: Tone) -> np.ndarray:
    sample = crop.sample(bgr, side)
    if tone is None:
        return sample
    tone = np.clip(tone, 8, 245)
    bend = _USUAL_SKIN / (255 - _USUAL_SKIN) * (255 - tone) / tone  # black and white stay
    curves = bend * _LEVELS / (1 + (bend - 1) * _LEVELS)
    return cv2.LUT(sample, np.rint(255 * curves).astype(np.uint8))


class Palm(NamedTuple):
    score: float
    crop: Crop  # where the whole hand would be


class Sighting(NamedTuple):
    presence: float
    points: np.ndarray  # (21, 2), pixels
    shape: np.ndarray  # (21, 3), metres, in the crop's axes
    embedding: np.ndarray | None  # (672,): the lite network's last layer


@cache
def _anchors(side: int) -> np.ndarray:
    """Their centers (n, 2): two a cell at a stride of 8, then six a cell at 16."""
    grids = {stride: np.indices(2 * [side // stride])[::-1].reshape(2, -1).T for stride in (8, 16)}
    return np.vstack([np.repeat(8 * grids[8] + 4, 2, 0), np.repeat(16 * grids[16] + 8, 6, 0)])


def _resized(weights: bytes, side: int) -> bytes:
    """The palm network for another input size. Only its two upsamplings name a size."""
    edited = bytearray(weights)
    model = Model.GetRootAs(edited)
    graph = model.Subgraphs(0)
    for tensor in map(graph.Tensors, range(graph.TensorsLength())):
        if tensor.Type() == TensorType.INT32 and b"up_sampling2d" in tensor.Name():
            size = model.Buffers(tensor.Buffer()).DataAsNumpy().view("<i4")
            size[:] = size * side // _PALM_SIDE
    return bytes(edited)


def _with_embedding(weights: bytes) -> bytes:
    """The landmark network with its last layer as the third output, in place of handedness."""
    edited = bytearray(weights)
    graph = Model.GetRootAs(edited).Subgraphs(0)
    graph.OutputsAsNumpy()[2] = graph.Operators(graph.OperatorsLength() - 1).Inputs(0)
    return bytes(edited)


class _Network:
    def __init__(self, weights: bytes, side: int) -> None:
        self.side = side
        self._interpreter = Interpreter(model_content=weights, num_threads=1)
        index = self._interpreter.get_input_details()[0]["index"]
        self._interpreter.resize_tensor_input(index, [1, side, side, 3])
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(index)
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, bgr: np.ndarray) -> list[np.ndarray]:
        rgb = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        cv2.LUT(rgb, _UNIT, dst=self._input()[0])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


class Networks:
    def __init__(self, model_dir: str = "") -> None:
        self._weights = partial(read_weights, weights_folder(model_dir).resolve())
        self._quick = _Network(_resized(self._weights(_PALM), _QUICK_SIDE), _QUICK_SIDE)
        self._lite = _Network(_with_embedding(self._weights(_LITE)), _LANDMARK_SIDE)

    @cached_property
    def _palm(self) -> _Network:
        return _Network(self._weights(_PALM), _PALM_SIDE)

    @cached_property
    def _full(self) -> _Network:
        return _Network(self._weights(_FULL), _LANDMARK_SIDE)

    def rest(self) -> None:
        """Unload the two networks that only a close look uses. They take 40 MB."""
        vars(self).pop("_palm", None)
        vars(self).pop("_full", None)

    def palms(
        self, bgr: np.ndarray, view: Crop, tone: Tone = None, quick: bool = False
    ) -> list[Palm]:
        """The palms in a view, best first. Overlapping boxes are averaged by their scores.

        A `quick` look takes under half the time, and suits a view that is zoomed in on a hand.
        """
        network = self._quick if quick else self._palm
        side, anchors = network.side, _anchors(network.side)
        boxes, logits = network(_sample(bgr, view, side, tone))
        scores = 1 / (1 + np.exp(-np.clip(logits[:, 0], -30, 30)))
        left = np.flatnonzero((scores > _LEAST_PALM_SCORE) & (boxes[:, 2] > 2))
        left = left[np.argsort(-scores[left])]
        palms = []
        while len(left):
            centers = boxes[left, :2] + anchors[left]
            overlaps = np.hypot(*(centers - centers[0]).T) < 0.5 * boxes[left[0], 2]
            group, left = left[overlaps], left[~overlaps]
            weights = scores[group] / scores[group].sum()
            box = (weights @ boxes[group]).reshape(9, 2)  # center, size, then seven key points
            points = view.to_picture(box + weights @ anchors[group] - 0.5, side)
            size = float(box[1, 0]) * view.size / side
            up = points[4] - points[2]  # from the wrist to the middle knuckle
            x, y = points[0] + 0.5 * size * up / max(math.hypot(*up), 1e-6)
            palms.append(Palm(float(scores[group[0]]), Crop(x, y, 2.6 * size, angle_of(up))))
        return palms

    def landmarks(
        self, bgr: np.ndarray, crop: Crop, tone: Tone = None, full: bool = False
    ) -> Sighting:
        """The hand that stands upright in a crop. The `full` network takes twice as long."""
        network = self._full if full else self._lite
        points, presence, third, shape = network(_sample(bgr, crop, _LANDMARK_SIDE, tone))
        in_picture = crop.to_picture(points.reshape(21, 3)[:, :2] - 0.5, _LANDMARK_SIDE)
        return Sighting(
            float(presence[0]), in_picture, shape.reshape(21, 3), None if full else third
        )
