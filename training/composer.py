"""Random training scenes: photographs, hands cut out of them, and puppets, under a poor camera."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import puppets
from photographs import ON_WHITE, Photograph, square

from skin_detection_ros.geometry import skeleton
from skin_detection_ros.geometry.crops import OUTSIDE, Crop
from skin_detection_ros.io.pictures import UNSCORED

# How often each set is drawn: whole, as a cut-out hand, and as what lies behind.
WHOLE = {
    **{"tabletop": 24, "people": 16, "bare_and_gloved": 11, "counting": 7, "letters": 4},
    **{"bare_clutter": 3, "bare_office": 4, "bare_webcam": 5, "coated_knit": 4, "leather_lab": 8},
    **{"phone_gloves": 3, "rooftop": 3, "white_latex": 7, "yard": 3},
}
CUT_OUT = {"tabletop": 30, "bare_and_gloved": 24, "counting": 14, "letters": 14}
CUT_OUT |= dict.fromkeys(ON_WHITE, 9)
BEHIND = {
    "robots": 32,
    "objects": 34,
    "rooms": 14,
    "clothing": 8,
    "materials": 8,
    "robot_tables": 4,
}
_FABRICS = {"clothing": 1, "materials": 1}


class Target(NamedTuple):
    center: np.ndarray  # of the box around what is seen of the hand
    size: float  # that box's longer side, but not much less than the whole hand's
    direction: np.ndarray | None  # from the wrist to the knuckles


@dataclass
class Scene:
    bgr: np.ndarray  # float32 while it is composed
    labels: np.ndarray  # n + 1 on hand n, UNSCORED, or 0
    coverage: np.ndarray  # the share of each pixel that is hand
    outlined: np.ndarray  # 1 where `coverage` is known
    hands: list[tuple[float, float, np.ndarray | None]]  # whole size, whole area, and direction

    def cover(self, bgr: np.ndarray, alpha: np.ndarray, hand: np.ndarray | None = None) -> None:
        """Lay something on top. `hand` is the part of `alpha` that is the latest hand."""
        self.bgr = cv2.blendLinear(bgr.astype(np.float32), self.bgr, alpha, 1 - alpha)
        self.coverage *= 1 - alpha
        self.labels[alpha > 0.5], self.outlined[alpha > 0.5] = 0, 1
        if hand is not None:
            self.coverage += hand
            self.labels[hand > 0.5] = len(self.hands)

    def targets(self) -> list[Target]:
        """Hands of which too little shows become unscored."""
        targets = []
        for index, (size, area, direction) in enumerate(self.hands):
            own = self.labels == index + 1
            x, y, width, height = cv2.boundingRect(own.view(np.uint8))
            if own.sum() < max(0.15 * area, 20) or size < 12:
                self.labels[own] = UNSCORED
            else:
                center = np.array([x + width / 2 - 0.5, y + height / 2 - 0.5])
                targets.append(Target(center, max(width, height, 0.75 * size), direction))
        return targets


class Composer:
    def __init__(self, sets: dict[str, list[Photograph]], seed: int) -> None:
        self._sets, self.rng = sets, np.random.default_rng(seed)
        self._with_hands = {name: [p for p in all_ if p.hands] for name, all_ in sets.items()}
        self._with_faces = [photo for photo in sets["people"] if photo.faces]
        self.mistakes: list[tuple[Photograph, Crop]] = []  # what the follower took for hands

    def compose(
        self,
        side: int,
        place: Callable[[], tuple[np.ndarray, float]],
        kind: str,
        spoil: bool = True,
    ) -> Scene:
        """`place` draws where a hand goes and its size. `kind` is what is put there.

        photograph, cut_out and puppet put a hand. beside puts another part of a photograph with
        hands, elsewhere a part of one without, mistake one of `mistakes`, decoy something like a
        hand, and empty nothing.
        """
        rng = self.rng
        if kind in ("photograph", "beside", "mistake", "elsewhere"):
            scene = self._photograph(kind, side, *place())
        else:
            blank = np.zeros((side, side), np.float32)
            behind = self._view(BEHIND, side, bare_edge=0.25 if kind == "empty" else 0.1)
            scene = Scene(behind, blank.astype(np.uint8), blank, blank + 1, [])
        add = {"cut_out": self._cut_out, "puppet": self._puppet, "decoy": self._decoy}
        if kind in add:
            if rng.random() < 0.2:  # a neighbor, which may touch it
                center, size = place()
                near = center + size * rng.uniform(0.5, 1.3) * _heading(rng.uniform(0, 6.3))
                add[rng.choice([kind, "decoy"])](scene, near, size)
            for _ in range(round((side / 110) ** 2)):
                add[kind](scene, *place())
        if rng.random() < 0.22:  # a part in front
            center, size = place()
            blob = self._blob(side, center + rng.normal(0, 0.4 * size, 2), 0.5 * size)
            scene.cover(self._material(side, self._any_color()), blob)
        if spoil:
            self._spoil(scene, place()[1])
        else:
            scene.bgr = np.clip(scene.bgr, 0, 255).astype(np.uint8)
        if rng.random() < 0.25:
            self._cut_off(scene, *place())
        return scene

    def choose(self, shares: dict[str, int]) -> str:
        return self.rng.choice([*shares], p=np.array([*shares.values()]) / sum(shares.values()))

    def pick(self, shares: dict[str, int], with_hands: bool = False) -> Photograph:
        photographs = (self._with_hands if with_hands else self._sets)[self.choose(shares)]
        return photographs[self.rng.integers(len(photographs))]

    def _view(self, shares: dict[str, int], side: int, bare_edge: float = 0.0) -> np.ndarray:
        rng, bgr = self.rng, self.pick(shares).bgr
        x, y = rng.uniform(0.15, 0.85, 2) * bgr.shape[1::-1]
        size = max(bgr.shape) * math.exp(rng.uniform(-1.7, 0.1)) * (side / 96) ** 0.5
        if rng.random() < bare_edge:
            crop = Crop(x, y, 1.5 * size, rng.integers(4) * math.pi / 2)
            return _sample(bgr, crop, side, cv2.BORDER_CONSTANT)
        return _sample(bgr, Crop(x, y, size, self._angle()), side, cv2.BORDER_REFLECT)

    def _angle(self) -> float:
        return self.rng.uniform(0, 2 * math.pi) if self.rng.random() < 0.6 else 0.0

    def _crop(self, side: int, at: np.ndarray, zoom: float, to: np.ndarray, angle: float) -> Crop:
        """The crop that brings the image's point `at` to the scene's point `to`."""
        crop = Crop(*at, side / zoom, angle)
        return crop.moved(at - crop.to_picture(to, side))

    def _subject(self, kind: str, side: int, size: float) -> tuple[Photograph, Crop]:
        """A photograph, and the square of it that is to get this size."""
        rng = self.rng
        if kind == "mistake":
            return self.mistakes[rng.integers(len(self.mistakes))]
        if kind == "beside" and rng.random() < 0.35:
            photo = self._with_faces[rng.integers(len(self._with_faces))]
            return photo, square(photo.faces[rng.integers(len(photo.faces))])
        for _ in range(3):  # a close-up that is shrunk to a stamp would give its hand away
            photo = self.pick(WHOLE, with_hands=True)
            box, longer = (
                square(photo.hands[rng.integers(len(photo.hands))].box),
                max(photo.bgr.shape),
            )
            if size / box.size * longer > 60:
                break
        if kind == "elsewhere":  # as blurred, or as near to the image's edge, as the hands are
            photo, share = self.pick(BEHIND), box.size / longer
            x, y = (0.5 + (1 - share) * rng.uniform(-0.5, 0.5, 2)) * photo.bgr.shape[1::-1]
            box = Crop(x, y, max(share * max(photo.bgr.shape) * rng.uniform(0.7, 1.3), 8))
        if kind == "beside":
            x, y = rng.random(2) * photo.bgr.shape[1::-1]
            box = Crop(x, y, min(box.size * rng.uniform(0.55, 1.7), longer * size / side))
        return photo, box

    def _photograph(self, kind: str, side: int, center: np.ndarray, size: float) -> Scene:
        rng, (photo, subject) = self.rng, self._subject(kind, side, size)
        at, zoom = subject.center, size / subject.size
        is_square = rng.random() < 0.4
        angle = rng.integers(4) * math.pi / 2 if is_square else self._angle()
        crop = self._crop(side, at, zoom, center, angle)
        bgr = _sample(photo.bgr, crop, side, cv2.BORDER_REPLICATE)
        inside = crop.visible(photo.bgr.shape, side)
        if is_square:
            bgr[~inside] = OUTSIDE
        elif not inside.all():
            fade = np.maximum(cv2.blur(inside.astype(np.float32), (13, 13)), inside)
            bgr = cv2.blendLinear(bgr, self._view(BEHIND, side), fade, 1 - fade)
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        labels = cv2.warpAffine(photo.labels, crop.matrix(side), (side, side), flags=flags)
        on_hands = ((photo.labels > 0) & (photo.labels != UNSCORED)).view(np.uint8) * np.uint8(255)
        coverage = crop.sample(on_hands, side) / np.float32(255)
        scene = Scene(bgr, labels, coverage, np.ones_like(coverage), [])
        for index, (box, points) in enumerate(photo.hands):
            area = np.count_nonzero(photo.labels == index + 1) * zoom**2
            direction = None if points is None else skeleton.direction(crop.to_sample(points, side))
            scene.hands.append(((box[2:] - box[:2]).max() * zoom, area, direction))
            if not photo.has_masks:
                corners = crop.to_sample(box[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2), side)
                cv2.fillConvexPoly(scene.outlined, corners.astype(np.int32), 0)
        if photo.has_masks and coverage.any() and rng.random() < 0.22:
            scene.bgr = cv2.blendLinear(self._gloved(bgr, coverage), bgr, coverage, 1 - coverage)
        return scene

    def _cut_out(self, scene: Scene, center: np.ndarray, size: float) -> None:
        rng, side, photo = self.rng, len(scene.bgr), self.pick(CUT_OUT, with_hands=True)
        index = rng.integers(len(photo.hands))
        box, points = photo.hands[index]
        zoom = size / (box[2:] - box[:2]).max()
        crop = self._crop(side, (box[:2] + box[2:]) / 2, zoom, center, rng.uniform(0, 6.3))
        own = cv2.inRange(photo.labels, int(index + 1), int(index + 1))
        alpha = crop.smooth_sample(np.pad(own[1:-1, 1:-1], 1), side) / np.float32(255)
        if not (alpha > 0.5).any():
            return
        bgr = _sample(photo.bgr, crop, side, cv2.BORDER_REPLICATE)
        skin = np.array(cv2.mean(bgr, (alpha > 0.5).view(np.uint8))[:3])
        if rng.random() < 0.35 and skin[2] > 1.15 * skin[0]:
            wanted = self._skin_color()
            bgr, skin = bgr * (wanted / (skin + 1)).astype(np.float32), wanted
        if rng.random() < 0.3:
            bgr = self._gloved(bgr, alpha)
        direction = None
        if points is not None:
            points = crop.to_sample(points, side)
            direction, unit = skeleton.direction(points), 0.9 * skeleton.palm_length(points)
            axes = np.array([[-direction[1], direction[0], 0], [*direction, 0], [0, 0, 1]])
            self._draw(scene, puppets.arm(rng, 0.15), axes, points[skeleton.WRIST], unit, skin)
        scene.hands.append((size, np.count_nonzero(own) * zoom**2, direction))
        scene.cover(bgr, alpha, alpha)

    def _puppet(self, scene: Scene, center: np.ndarray, size: float) -> None:
        hand, axes = puppets.hand(self.rng), self._orientation()
        ends = np.array([rod[:6] for rod in hand if rod[8] == puppets.HAND]).reshape(-1, 3)
        flat = (ends @ axes)[:, :2]
        unit = size / max(np.ptp(flat, axis=0).max() + 0.25, 1.2)
        wrist = center - unit * (flat.min(axis=0) + flat.max(axis=0)) / 2
        scene.hands.append((size, 0.85 * unit**2, axes[1, :2] / math.hypot(*axes[1, :2])))
        rods = hand + puppets.arm(self.rng, 0.3)
        self._draw(scene, rods, axes, wrist, unit, self._skin_color())

    def _decoy(self, scene: Scene, center: np.ndarray, size: float) -> None:
        """What is pasted or rendered must not be a hand for that alone."""
        rng, side, choice = self.rng, len(scene.bgr), self.rng.random()
        axes, unit = self._orientation(), size / 1.7
        if choice < 0.3:  # a forearm or an elbow, whose hand is out of the scene
            rods = np.array(puppets.arm(rng, 0.0))
            rods[[0, 2], 1], rods[[0, 2], 6] = 12, 0.2
            wrist = center + unit * rng.uniform(1.0, 3.0) * axes[1, :2]
            self._draw(scene, rods.tolist(), axes, wrist, unit, self._skin_color())
        elif choice < 0.65:
            color = self._skin_color() if rng.random() < 0.15 else self._any_color()
            self._draw(scene, puppets.machine(rng), axes, center - unit * axes[1, :2], unit, color)
        else:
            color = self._skin_color() if rng.random() < 0.5 else self._any_color()
            blob, bgr = self._blob(side, center, 0.6 * size), self._view(BEHIND, side)
            scene.cover(self._gloved(bgr, blob, color) if blob.any() else bgr, blob)

    def _orientation(self) -> np.ndarray:
        """Rows are a shape's axes in the scene. It never points straight at the camera."""
        rng = self.rng
        roll, pitch, turn = rng.uniform(0, 6.3), rng.uniform(-0.9, 0.9), rng.uniform(0, 6.3)
        steps = [cv2.Rodrigues(np.array(v))[0] for v in ((0, roll, 0), (pitch, 0, 0), (0, 0, turn))]
        return steps[0] @ steps[1] @ steps[2]

    def _draw(
        self,
        scene: Scene,
        shape: list[list[float]],
        axes: np.ndarray,
        wrist: np.ndarray,
        unit: float,
        skin: np.ndarray,
    ) -> None:
        rng, side, rods = self.rng, len(scene.bgr), np.array(shape)
        fine = 2 if unit < 22 and side < 128 else 1
        origin = fine * (np.array([*wrist, 0]) + 0.5) - 0.5
        rods[:, :6] = (fine * unit * rods[:, :6].reshape(-1, 3) @ axes + origin).reshape(-1, 6)
        rods[:, 6:8] *= fine * unit
        light = rng.normal((0, 0, 1.0), 0.5)
        light[2] = abs(light[2])
        parts, shading = puppets.render(rods, fine * side, fine * unit, light / math.hypot(*light))

        def reduced(layer: np.ndarray) -> np.ndarray:
            return cv2.resize(layer.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)

        bare, bgr = self._material(side, skin, roughness=0.1), np.zeros_like(scene.bgr)
        is_gloved = rng.random() < 0.5
        for part in np.unique(rods[:, 8]):
            is_ghost = part == puppets.ARM or (part == puppets.HAND and not is_gloved)
            material = bare if is_ghost else self._material(side, self._any_color())
            bgr += material * reduced(parts == part)[..., None]
        alpha, ambient = reduced(parts > 0), rng.uniform(0.25, 0.7)
        shading = reduced(shading * (parts > 0)) / (alpha + 1e-6)
        gloss = rng.choice([0, 15, 60]) * rng.random() * shading**10
        bgr *= ((ambient + (1.15 - ambient) * shading) / (alpha + 1e-6))[..., None]
        shadow = np.roll(cv2.blur(alpha, (7, 7)), rng.integers(-4, 5, 2), (0, 1))
        scene.bgr *= 1 - np.float32(rng.uniform(0, 0.4)) * shadow[..., None]
        hand = reduced(parts == puppets.HAND) if puppets.HAND in rods[:, 8] else None
        scene.cover(bgr + gloss[..., None], alpha, hand)

    def _skin_color(self) -> np.ndarray:
        tone = self.rng.random()  # from dark to light
        green = 0.62 + 0.17 * tone + self.rng.normal(0, 0.04)
        return (70 + 165 * tone) * np.array([green - self.rng.uniform(0.02, 0.18), green, 1])

    def _any_color(self) -> np.ndarray:
        """Black, white and gray as often as all the hues together."""
        rng = self.rng
        if rng.random() < 0.5:
            return rng.choice([28, 45, 110, 190, 225]) * np.exp(rng.normal(0, 0.06, 3))
        hsv = np.uint8([[[rng.integers(180), rng.integers(60, 240), rng.integers(70, 250)]]])
        return cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)[0, 0].astype(float)

    def _material(self, side: int, color: np.ndarray, roughness: float = 0.35) -> np.ndarray:
        weave = self._view(_FABRICS, side)
        weave = weave / (np.float32(cv2.mean(weave)[:3]) + 1) - 1
        strength = roughness * self.rng.random() / (weave.std() + 0.1)
        return (np.clip(1 + strength * weave, 0.2, 2) * color).astype(np.float32)

    def _gloved(
        self, bgr: np.ndarray, alpha: np.ndarray, color: np.ndarray | None = None
    ) -> np.ndarray:
        """Another material, or two as on a coated glove, with the shading that `bgr` has."""
        rng, side = self.rng, len(bgr)
        gray = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY) + 8
        shading = (gray * alpha.sum() / (gray * alpha).sum()) ** rng.uniform(0.6, 1.3)
        material = self._material(side, self._any_color() if color is None else color)
        if rng.random() < 0.35:
            patches = cv2.resize(rng.random((6, 6), np.float32), (side, side), None, 0, 0, 2) > 0.55
            material[patches] = self._material(side, self._any_color())[patches]
        return (material * shading[..., None]).astype(np.float32)

    def _blob(self, side: int, center: np.ndarray, radius: float) -> np.ndarray:
        rng = self.rng
        angles = np.sort(rng.uniform(0, 2 * math.pi, rng.integers(4, 14)))
        reach = radius * rng.uniform(0.6, 1.2, len(angles))
        corners = center + (reach * _heading(angles)).T * rng.uniform(0.5, 1.3, 2)
        blob = np.zeros((side, side), np.uint8)
        return cv2.fillPoly(blob, [corners.astype(np.int32)], 255, cv2.LINE_AA) / np.float32(255)

    def _spoil(self, scene: Scene, size: float) -> None:
        """Colored and uneven light, blur, noise and compression."""
        rng, side, bgr = self.rng, len(scene.bgr), scene.bgr
        outside = cv2.inRange(bgr, OUTSIDE, OUTSIDE) > 0
        bgr = bgr * np.exp(rng.normal(-0.08, 0.3) + rng.normal(0, 0.08, 3)).astype(np.float32)
        if rng.random() < 0.33:  # shadows, or a projector
            light = rng.uniform(0.45, 1.15, (32, 32, rng.choice([1, 3, 3]))).astype(np.float32)
            cells = min(side / size * math.exp(rng.uniform(-0.2, 1.6)), 20)
            pattern = Crop(*rng.uniform(15, 16, 2), cells, self._angle()).matrix(side)
            kind = int(rng.choice(2 * [cv2.INTER_NEAREST] + [cv2.INTER_LINEAR]))
            lit = cv2.warpAffine(light, pattern, (side, side), flags=kind | cv2.WARP_INVERSE_MAP)
            bgr *= lit.reshape(side, side, -1)
        gray = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)[..., None]
        bgr = gray + (bgr - gray) * np.float32(rng.uniform(0.5, 1.3) * (rng.random() > 0.04))
        if rng.random() < 0.25:
            bgr = bgr * np.float32(rng.uniform(0.55, 0.9)) + np.float32(rng.uniform(0, 70))
        if rng.random() < 0.2:
            reach = np.rint(rng.uniform(0.02, 0.09) * size * _heading(rng.uniform(0, 6.3)))
            middle = int(np.abs(reach).max())
            streak = np.zeros((2 * middle + 1, 2 * middle + 1), np.float32)
            cv2.line(streak, (middle - reach).astype(int), (middle + reach).astype(int), 1)
            bgr = cv2.filter2D(bgr, -1, streak / streak.sum())
        if rng.random() < 0.25:
            bgr = cv2.GaussianBlur(bgr, (0, 0), rng.uniform(0.3, 0.4 + size / 60))
        bgr += rng.standard_normal(bgr.shape, np.float32) * np.float32(rng.exponential(1.5))
        bgr = np.clip(bgr, 0, 255).astype(np.uint8)
        if rng.random() < 0.5:
            quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 95))]
            bgr = cv2.imdecode(cv2.imencode(".jpg", bgr, quality)[1], cv2.IMREAD_COLOR)
        bgr[outside] = OUTSIDE
        scene.bgr = bgr

    def _cut_off(self, scene: Scene, center: np.ndarray, size: float) -> None:
        """The image's edge, through or near the place."""
        axis, sign = self.rng.integers(2), self.rng.choice([-1, 1])
        along = np.indices(scene.labels.shape)[1 - axis] - center[axis]
        outside = sign * along > self.rng.uniform(-0.3, 0.6) * size
        scene.bgr[outside], scene.labels[outside] = OUTSIDE, 0
        scene.coverage[outside], scene.outlined[outside] = 0, 1


def _heading(angle: float | np.ndarray) -> np.ndarray:
    return np.array([np.cos(angle), np.sin(angle)])


def _sample(bgr: np.ndarray, crop: Crop, side: int, border: int) -> np.ndarray:
    fine = 2 if crop.size > 1.3 * side else 1
    large = crop.sample(bgr, fine * side, border, OUTSIDE)
    return cv2.resize(large, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
