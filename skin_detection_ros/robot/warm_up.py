"""Loading the robot's kernels without a URDF, so that one can arrive at any time."""

import numpy as np

from .rendering import best_shift, draw_balls
from .separation import bounding_balls, nearest_pair


def warm_up_robot() -> None:
    points, patches = np.ones((2, 3), np.float32), np.array([0, 2])
    draw_balls(points, np.zeros(2, np.float32), np.zeros(2, bool), 0.01, (1.0, 1.0, 0.0, 0.0), 4, 4)
    best_shift(points, points, 1)
    nearest_pair(
        points, np.ones((2, 2), np.float32), points, patches, bounding_balls(points, patches)
    )
