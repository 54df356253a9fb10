"""The least distance from any hand or intrusion to any link. Where it is unsure, it errs small."""

import math
from typing import NamedTuple

import numpy as np

from ..result import Hand, HandState, Intrusion, RangeSource, Separation
from ..runtime.jit import inline, kernel
from .model import RobotModel, Surface

_THICKNESS = 0.08  # metres of a person that may lie behind what depth sees
_NEAREST, _FARTHEST = 0.05, 100.0  # metres, between which a thing of unknown range lies
_MOST_POINTS = 700


class _Sightlines(NamedTuple):
    """A thing lies somewhere on each of these rays, between two depths."""

    rays: np.ndarray  # (n, 3), at z = 1
    depths: np.ndarray  # (n, 2)
    uncertainty: float  # metres that the depths don't allow for


def separation(
    model: RobotModel,
    surface: Surface,
    things: list[Hand | Intrusion],
    padding: float,
) -> Separation:
    best = Separation(math.inf, robot_speed=float(surface.speeds.max()), uncertainty=padding)
    if not things:
        return best
    balls = bounding_balls(surface.points, model.patches)
    for thing in things:
        rays, depths, uncertainty = _sightlines(thing)
        gap, line, point, z = nearest_pair(rays, depths, surface.points, model.patches, balls)
        distance = max(gap - model.spacing / 2, 0.0)  # the surface lies between its points
        if distance < best.distance:
            velocity = getattr(thing, "velocity", None)
            best = best._replace(
                distance=distance,
                link=str(model.links[point]),
                robot_point=surface.points[point].astype(float),
                human_point=rays[line] * float(z),
                human_speed=math.nan if velocity is None else math.hypot(*velocity),
                uncertainty=padding + uncertainty,
            )
    return best


def _sightlines(thing: Hand | Intrusion) -> _Sightlines:
    assert thing.points is not None
    points = thing.points[:: -(-len(thing.points) // _MOST_POINTS)].astype(np.float32)
    z, doubt = points[:, 2:], thing.range_uncertainty or 0.0
    if thing.range_source == RangeSource.MEASURED:
        half = thing.extent[2] / 2 if isinstance(thing, Hand) and thing.extent is not None else 0
        return _Sightlines(points / z, z + np.array([-half, _THICKNESS], np.float32), doubt)
    depths = np.maximum(z + np.array([-doubt, doubt + _THICKNESS], np.float32), _NEAREST)
    is_guess = isinstance(thing, Hand) and thing.state == HandState.COLOR_ONLY
    is_guess |= thing.range_source == RangeSource.UNKNOWN
    # An arm or a head may be at any range from its hand's.
    if is_guess or isinstance(thing, Intrusion):
        depths[:] = _NEAREST, _FARTHEST
    return _Sightlines(points / z, depths, 0.0)


@kernel
def bounding_balls(points: np.ndarray, patches: np.ndarray) -> np.ndarray:
    """Rows of x, y, z and radius."""
    balls = np.zeros((len(patches) - 1, 4), np.float32)
    for n, ball in enumerate(balls):
        own = points[patches[n] : patches[n + 1]]
        for point in own:
            for axis in range(3):
                ball[axis] += point[axis] / len(own)
        for point in own:
            squared = (point[0] - ball[0]) ** 2 + (point[1] - ball[1]) ** 2
            ball[3] = max(ball[3], math.sqrt(squared + (point[2] - ball[2]) ** 2))
    return balls


@inline
def _to_line(point: np.ndarray, ray: np.ndarray, depths: np.ndarray) -> tuple[float, float]:
    """The distance from a point to a stretch of a ray, and the depth at which it is least."""
    z = (point[0] * ray[0] + point[1] * ray[1] + point[2]) / (ray[0] ** 2 + ray[1] ** 2 + 1)
    z = min(max(z, depths[0]), depths[1])
    across = (point[0] - z * ray[0]) ** 2 + (point[1] - z * ray[1]) ** 2
    return math.sqrt(across + (point[2] - z) ** 2), z


@kernel
def nearest_pair(
    rays: np.ndarray, depths: np.ndarray, points: np.ndarray, patches: np.ndarray, balls: np.ndarray
) -> tuple[float, int, int, float]:
    """The least distance, with its ray, its point and its depth. Far patches are passed over."""
    best = (math.inf, 0, 0, 0.0)
    for stride in (16, 1):  # a quick first pass makes the bound tight
        for line in range(0, len(rays), stride):
            ray, stretch = rays[line], depths[line]
            for patch in range(len(balls)):
                if _to_line(balls[patch], ray, stretch)[0] - balls[patch, 3] < best[0] - 0.001:
                    for point in range(patches[patch], patches[patch + 1]):
                        distance, z = _to_line(points[point], ray, stretch)
                        if distance < best[0]:
                            best = (np.float64(distance), line, point, np.float64(z))
    return best
