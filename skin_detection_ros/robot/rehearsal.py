"""Loading the robot's compiled loops, which needs no URDF, so that one may come at any time."""

import numpy as np

from .picture import best_shift, draw_balls
from .separation import bounding_balls, nearest_pair


def rehearse_robot() -> None:
    points, patches = np.ones((2, 3), np.float32), np.array([0, 2])
    draw_balls(points, np.zeros(2, np.float32), np.zeros(2, bool), 0.01, (1.0, 1.0, 0.0, 0.0), 4, 4)
    best_shift(points, points, 1)
    nearest_pair(
        points, np.ones((2, 2), np.float32), points, patches, bounding_balls(points, patches)
    )
