"""Hands, arms and machines made of rounded rods, in any pose and seen from any side.

Photographs mostly show open hands that face the camera. These grasp things and have arms.
A shape is rods (n, 9): two ends, their radii and a part. Its unit is a palm's length, and the
wrist is at the origin with the fingers along y and the palm facing z.
"""

import itertools

import cv2
import numba
import numpy as np

HAND, ARM, SLEEVE, THING, TRIM = 1, 2, 3, 4, 5
_KNUCKLES = np.array([(0.33, 0.95, 0), (0.11, 1.0, 0), (-0.1, 0.95, 0), (-0.29, 0.86, 0)])
_LENGTHS = np.outer((0.97, 1.07, 1.0, 0.8), (0.42, 0.25, 0.19))


def _chain(points: list, radii: np.ndarray | list, part: int) -> list[list[float]]:
    pairs = zip(itertools.pairwise(points), itertools.pairwise(radii), strict=True)
    return [[*a, *b, *ends, part] for (a, b), ends in pairs]


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)


def fingers(curls: np.ndarray, spread: float, hook: float, thickness: float) -> list[list[float]]:
    """The palm and four fingers, each curled from 0 to 1."""
    rods = []
    for index, (knuckle, lengths, curl) in enumerate(zip(_KNUCKLES, _LENGTHS, curls, strict=True)):
        bends = np.cumsum(np.array([1.35, 1.9 * hook, 1.1 * hook]) * max(curl, 0))
        side = spread * (1.4 - index)
        steps = np.column_stack([side * np.cos(bends), np.cos(bends), np.sin(bends)])
        joints = [knuckle, *(knuckle + np.cumsum(lengths[:, None] * steps, axis=0))]
        rods += _chain(joints, thickness * np.array([0.12, 0.105, 0.093, 0.08]), HAND)
        rods += _chain([knuckle * (0.45, 0.12, 0), knuckle], [0.19, 0.125 * thickness], HAND)
    return rods


def thumb(ahead: np.ndarray, bends: np.ndarray, thickness: float) -> list[list[float]]:
    """It starts in the direction `ahead`, and each joint bends toward the fingers."""
    joints = [(0.17, 0.17, 0.06)]
    for length, bend in zip((0.43, 0.32, 0.25), bends, strict=True):
        joints.append(joints[-1] + length * _unit(ahead))
        ahead = _unit(ahead) + bend * np.array([-0.7, 0.7, 0])
    return _chain(joints, thickness * np.array([0.19, 0.13, 0.11, 0.09]), HAND)


def hand(rng: np.random.Generator) -> list[list[float]]:
    thickness, grip = rng.uniform(0.92, 1.25), rng.beta(1.6, 1.6)
    spread, hook = rng.uniform(0, 0.28) * (1 - grip), rng.uniform(0.35, 1.0)
    curls = [
        rng.random() if rng.random() < 0.12 else grip + rng.normal(0.04 * index - 0.06, 0.06)
        for index in range(4)
    ]
    rods = fingers(np.array(curls), spread, hook, thickness)
    opposed = np.clip(grip + rng.normal(0, 0.3), 0, 1)
    ahead = np.array([0.8 - 0.6 * opposed, 0.6, 0.1 + 0.7 * opposed])
    rods += thumb(ahead, rng.uniform(0, 0.55, 3), thickness)
    if grip > 0.25 and rng.random() < 0.6:
        radius = rng.uniform(0.05, 0.55 - 0.45 * grip)
        middle = np.array([0.1, rng.uniform(0.85, 1.35), 0.2 + radius + rng.uniform(0, 0.3)])
        axis = _unit(rng.normal((1, 0.3, 0), 0.45))
        ends = [middle + axis * rng.uniform(0.1, 1.6), middle - axis * rng.uniform(0.1, 0.9)]
        rods += _chain(ends, [radius, radius], THING)
    return rods


def arm(rng: np.random.Generator, bend: float) -> list[list[float]]:
    """A forearm and an upper arm, with a sleeve from the wrist, from the elbow, or between."""
    back, girth = _unit(rng.normal((0, -1, 0), bend)), rng.uniform(0.85, 1.15)
    elbow = 2.7 * back
    shoulder = elbow + 3.2 * _unit(back + rng.normal(0, 0.7, 3))
    rods = []
    for side in (-0.09, 0.09):
        joints = [np.add(point, (side, 0, 0)) for point in (0.1 * back, 1.9 * back, elbow)]
        rods += _chain(joints, girth * np.array([0.19, 0.34, 0.33]), ARM)
    rods += _chain([elbow, shoulder], [0.39 * girth, 0.48 * girth], ARM)
    if rng.random() < 0.55:
        joints = [rng.choice([0.4, 0.55, rng.uniform(0.5, 2.4)]) * back, elbow, shoulder]
        rods += _chain(joints, rng.uniform(1, 1.25) * np.array([0.38, 0.52, 0.6]), SLEEVE)
    else:
        rods += _chain([(elbow + shoulder) / 2, shoulder], [0.6, 0.9], SLEEVE)
    return rods


def machine(rng: np.random.Generator) -> list[list[float]]:
    """Links that end in a stump or in a gripper of two or three fingers."""
    rods, at, ahead = [], np.array([0, 0.5, 0]), np.array([0, -1.0, 0])
    for _ in range(5):
        end, radius = at + rng.uniform(0.4, 2.2) * ahead, rng.uniform(0.22, 0.6)
        rods += _chain([at, end], [radius, radius], rng.choice([ARM, SLEEVE, TRIM]))
        at, ahead = end, _unit(ahead + rng.normal(0, 0.6, 3))
    count, reach, gap = rng.choice([0, 2, 2, 2, 3]), rng.uniform(0.5, 1.1), rng.uniform(0.1, 0.5)
    part, radius = rng.choice([ARM, TRIM]), rng.uniform(0.06, 0.15)
    for angle in np.arange(count) * 2 * np.pi / max(count, 1):
        out = np.array([np.cos(angle), 0, np.sin(angle)])
        places = ((0.25, 0.6), (gap + 0.15, 0.8 + reach / 2), (gap, 0.8 + reach))
        joints = [out * wide + (0, along, 0) for wide, along in places]
        rods += _chain(joints, [1.3 * radius, radius, 0.7 * radius], part)
    return rods


def render(rods: np.ndarray, side: int, unit: float, light: np.ndarray) -> tuple[np.ndarray, ...]:
    """The parts and the shading of rods that are in pixels. `unit` is a palm's length in those."""
    depth, parts = _rasterize(rods, side)
    is_solid = (parts > 0).astype(np.float32)

    def smoothed(sigma: float) -> np.ndarray:
        return cv2.GaussianBlur(depth * is_solid, (0, 0), sigma) / (
            cv2.GaussianBlur(is_solid, (0, 0), sigma) + 1e-6
        )

    surface = smoothed(max(0.03 * unit, 0.5))
    dx, dy = (cv2.Sobel(surface, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    facing = (light[2] - light[0] * dx - light[1] * dy) / np.sqrt(1 + dx * dx + dy * dy)
    crease = np.clip((smoothed(0.09 * unit) - depth) * (5 / unit), 0, 1)
    return parts, (np.maximum(facing, 0) * (1 - 0.7 * crease)).astype(np.float32)


@numba.njit
def _rasterize(rods: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """A rod is a row of spheres. Larger depths are nearer."""
    depth, parts = np.zeros((side, side), np.float32), np.zeros((side, side), np.uint8)
    for rod in rods:
        count = int(4 * np.hypot(rod[3] - rod[0], rod[4] - rod[1]) / min(rod[6], rod[7])) + 3
        for t in np.linspace(0, 1, count):
            cx, cy, cz = rod[:3] + t * (rod[3:6] - rod[:3])
            radius = rod[6] + t * (rod[7] - rod[6])
            for y in range(max(int(cy - radius), 0), min(int(cy + radius) + 2, side)):
                for x in range(max(int(cx - radius), 0), min(int(cx + radius) + 2, side)):
                    height = radius**2 - (x - cx) ** 2 - (y - cy) ** 2
                    if height > 0 and (parts[y, x] == 0 or cz + height**0.5 > depth[y, x]):
                        depth[y, x], parts[y, x] = cz + height**0.5, rod[8]
    return depth, parts
