"""A simulated bench seen from above, with exact masks and depth, for demos and tests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.camera import pinhole
from . import drawn_hand
from .drawn_hand import Color

TABLE_DEPTH = 0.8  # metres
LIGHT, MEDIUM, BROWN, DARK = (170, 190, 232), (115, 150, 205), (70, 100, 150), (36, 48, 74)
CARDBOARD = (105, 148, 192)


class Pose(NamedTuple):
    x: float  # metres in the optical frame
    y: float
    z: float = 0.7
    angle: float = 0.0  # radians clockwise from the image's up


@dataclass(frozen=True)
class Actor:
    """A hand of any skin tone or glove color, or a box."""

    path: Callable[[float], Pose | None]  # seconds to the palm's pose, or None while it is away
    color: Color = MEDIUM
    sleeve: Color | None = (90, 60, 40)  # None for a bare arm
    left: bool = False
    is_box: bool = False


class View(NamedTuple):
    bgr: np.ndarray
    depth: np.ndarray  # metres
    labels: np.ndarray  # n + 1 where the hand of actor n is seen, up to its wrist; else 0


class Bench:
    def __init__(
        self,
        actors: Sequence[Actor] = (),
        size: tuple[int, int] = (640, 480),
        seed: int = 0,
        table_depth: float = TABLE_DEPTH,
    ) -> None:
        self.actors, self._table_depth = actors, table_depth
        self.camera = pinhole(*size, focal_length=0.9 * size[0])
        rng = np.random.default_rng(seed)
        self._table = _draw_table(size, rng)
        self._noise = rng.integers(0, 5, self._table.size + 9973, np.uint8)
        self._detail = round(1.4 * size[0])  # pixels per metre in the actors' drawings

    def view(self, seconds: float) -> View:
        bgr = self._table.copy()
        depth = np.full(bgr.shape[:2], self._table_depth, np.float32)
        view = View(bgr, depth, np.zeros(bgr.shape[:2], np.uint8))
        present = [
            (pose, n) for n, actor in enumerate(self.actors) if (pose := actor.path(seconds))
        ]
        for pose, n in sorted(present, key=lambda item: -item[0].z):
            self._paste(view, self.actors[n], pose, n + 1)
        start = round(seconds * 104729) % 9973  # a real sensor never repeats a frame
        cv2.add(bgr, self._noise[start : start + bgr.size].reshape(bgr.shape), dst=bgr)
        return view

    def _paste(self, view: View, actor: Actor, pose: Pose, label: int) -> None:
        if actor.is_box:
            drawing = _draw_box(actor.color, self._detail)
            origin = np.array(drawing.shape[1::-1]) / 2
        else:
            drawing = drawn_hand.draw_hand(actor.color, actor.sleeve, self._detail)
            origin = -np.array([drawn_hand.LEFT, drawn_hand.TOP]) * self._detail
        cos, sin = np.cos(pose.angle), np.sin(pose.angle)
        scale = self.camera.matrix[0, 0] / pose.z / self._detail
        linear = scale * np.array([[cos, -sin], [sin, cos]]) * (-1 if actor.left else 1, 1)
        shift = (self.camera.matrix @ pose[:3])[:2] / pose.z - linear @ origin
        height, width = drawing.shape[:2]
        corners = np.array([(0, 0), (width, 0), (0, height), (width, height)]) @ linear.T + shift
        low, high = np.clip([corners.min(0), corners.max(0)], 0, view.bgr.shape[1::-1]).astype(int)
        if (high <= low).any():
            return
        window = np.s_[low[1] : high[1], low[0] : high[0]]
        matrix, size = np.column_stack([linear, shift - low]), tuple(high - low)
        bgra = cv2.warpAffine(drawing, matrix, size)
        alpha = cv2.extractChannel(bgra, 3)
        weight = alpha * np.float32(1 / 255)
        bgr = cv2.cvtColor(bgra, cv2.COLOR_BGRA2BGR)
        view.bgr[window] = cv2.blendLinear(bgr, view.bgr[window], weight, 1 - weight)
        solid = alpha > 127
        np.copyto(view.depth[window], pose.z, where=solid)
        np.copyto(view.labels[window], 0, where=solid)
        if not actor.is_box:
            to_wrist = drawing[: round(origin[1] + drawn_hand.WRIST * self._detail), :, 3]
            hand = cv2.warpAffine(to_wrist, matrix, size) > 127
            np.copyto(view.labels[window], label, where=hand)


def _draw_table(size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Wood, with parts lying on it."""
    width, height = size
    grain = sum(
        strength * cv2.resize(rng.standard_normal(cells, "f4"), size, interpolation=cv2.INTER_CUBIC)
        for cells, strength in (((10, 3), 0.05), ((60, 6), 0.04), ((200, 30), 0.025))
    )
    table = np.clip(np.multiply.outer(1 + grain, (88, 136, 176)), 0, 255).astype(np.uint8)
    for color in 2 * [(170, 170, 165), (150, 80, 30), (40, 40, 45), (50, 140, 60), (40, 40, 190)]:
        center, sides = rng.uniform(0.05, 0.95, 2) * size, rng.uniform(0.02, 0.07, 2) * width
        corners = cv2.boxPoints((tuple(center), tuple(sides), rng.uniform(0, 90))).astype(np.int32)
        cv2.fillConvexPoly(table, corners + max(height // 200, 1), (50, 75, 100), cv2.LINE_AA)
        cv2.fillConvexPoly(table, corners, color, cv2.LINE_AA)
        hole = round(sides.min() / 5)
        cv2.circle(table, tuple(center.astype(int)), hole, (25, 25, 25), -1, cv2.LINE_AA)
    return table


def _draw_box(color: Color, pixels_per_metre: int) -> np.ndarray:
    height, width = round(0.12 * pixels_per_metre), round(0.16 * pixels_per_metre)
    shade = np.tile(1 + 0.03 * np.sin(np.arange(width) * 900 / pixels_per_metre), (height, 1))
    shade[round(0.42 * height) : round(0.58 * height)] = 0.85  # tape
    cv2.rectangle(shade, (0, 0), (width - 1, height - 1), 0.65, max(height // 30, 1))
    bgr = np.clip(np.multiply.outer(shade, color), 0, 255).astype(np.uint8)
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2BGRA)
