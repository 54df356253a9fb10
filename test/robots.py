"""The simulated arm, before a pipeline that knows it."""

import numpy as np

from skin_detection_ros.io.listing import SIMULATED_CAMERA_POSE
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation import arm

KNOWN = {"robot_description": str(arm.URDF), "camera_pose": SIMULATED_CAMERA_POSE}
STRAIGHT = {"shoulder": 0.0, "elbow": 0.0}  # the forearm ends at x = 0, 0.89 to 0.94 m away


class RobotCell:
    def __init__(self, pipeline, actors=(), has_depth=True, **settings):
        pipeline.configure(Settings(**KNOWN | settings))
        self.pipeline, self.has_depth, self.now = pipeline, has_depth, 0.0
        self.bench = arm.robot_bench(actors=list(actors))

    def step(self, joints=STRAIGHT, paint=None, interval=1 / 30, **told):
        self.view = arm.with_arm(self.bench.view(self.now), self.bench, joints)
        if paint:
            paint(self.view)
        given = {"camera": self.bench.camera, "joints": joints} | told
        depth = self.view.depth if self.has_depth else None
        self.now += interval
        return self.pipeline.process(self.view.bgr, self.now, depth, **given)


def ball(center, camera, radius=0.06):
    """Paints a sphere where it is nearest."""
    rays = camera.grid((camera.height, camera.width))
    squared, along = np.square(rays).sum(axis=2), rays @ center
    root = along**2 - squared * (np.dot(center, center) - radius**2)
    z = np.where(root > 0, (along - np.sqrt(np.abs(root))) / squared, np.inf)

    def paint(view):
        shown = z < np.where(view.depth > 0, view.depth, 99)
        view.bgr[shown], view.depth[shown] = (200, 60, 200), z[shown]

    return paint
