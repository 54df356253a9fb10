"""The minimum distance from any hand or intrusion to any link. Uncertainty makes it smaller."""

import math
from typing import NamedTuple

import numpy as np

from ..result import Hand, HandState, Intrusion, RangeSource, Separation
from ..runtime.jit import inline, kernel
from .model import RobotModel, Surface

_THICKNESS = 0.08  # assumed thickness of a person behind the measured surface, in metres
_NEAREST, _FARTHEST = 0.05, 100.0  # range limits of an object whose range is unknown, in metres
_MAX_POINTS = 700


class _Rays(NamedTuple):
    """An object's possible positions: on each ray, somewhere between two depths."""

    rays: np.ndarray  # (n, 3), at z = 1
    depths: np.ndarray  # (n, 2)
    uncertainty: float  # remaining error in metres, beyond `depths`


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
        rays, depths, uncertainty = _rays(thing)
        gap, line, point, z = nearest_pair(rays, depths, surface.points, model.patches, balls)
        distance = max(gap - model.spacing / 2, 0.0)  # allow for the surface between sample points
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


def _rays(thing: Hand | Intrusion) -> _Rays:
    assert thing.points is not None
    points = thing.points[:: -(-len(thing.points) // _MAX_POINTS)].astype(np.float32)
    z, error = points[:, 2:], thing.range_uncertainty or 0.0
    if thing.range_source == RangeSource.MEASURED:
        half = thing.extent[2] / 2 if isinstance(thing, Hand) and thing.extent is not None else 0
        return _Rays(points / z, z + np.array([-half, _THICKNESS], np.float32), error)
    depths = np.maximum(z + np.array([-error, error + _THICKNESS], np.float32), _NEAREST)
    is_guess = isinstance(thing, Hand) and thing.state == HandState.COLOR_ONLY
    is_guess |= thing.range_source == RangeSource.UNKNOWN
    # Without depth, an arm or a head may be at any range, whatever its hand's.
    if is_guess or isinstance(thing, Intrusion):
        depths[:] = _NEAREST, _FARTHEST
    return _Rays(points / z, depths, 0.0)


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
    """The distance from a point to a segment of a ray, and the depth of the closest point."""
    z = (point[0] * ray[0] + point[1] * ray[1] + point[2]) / (ray[0] ** 2 + ray[1] ** 2 + 1)
    z = min(max(z, depths[0]), depths[1])
    across = (point[0] - z * ray[0]) ** 2 + (point[1] - z * ray[1]) ** 2
    return math.sqrt(across + (point[2] - z) ** 2), z


@kernel
def nearest_pair(
    rays: np.ndarray, depths: np.ndarray, points: np.ndarray, patches: np.ndarray, balls: np.ndarray
) -> tuple[float, int, int, float]:
    """The minimum distance, with its ray, robot point and depth. Far patches are skipped."""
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
