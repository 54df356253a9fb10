"""The robot as points sampled on its surface, for rendering and for distances."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..geometry.pose import moved
from ..settings import Capsule, no_such
from .description import Description, capsule_mesh
from .kinematics import Kinematics

# Metres between points; increased if there would be more than the maximum.
_SPACING, _MAX_POINTS = 0.014, 9000
_PATCH = 5  # side of a patch of neighboring points, in spacings
_SCENERY = 1.5  # a static link with a larger area, in square metres, is treated as a table or wall


class Surface(NamedTuple):
    points: np.ndarray  # (n, 3), float32, in the camera's optical frame
    speeds: np.ndarray  # (n,), metres per second. NaN if they are unknown


class RobotModel:
    def __init__(self, description: Description, tool: list[Capsule]) -> None:
        fixed = {description.root}
        for joint in description.joints:
            fixed |= {joint.child} if joint.type == "fixed" and joint.parent in fixed else set()
        links = {description.root, *(joint.child for joint in description.joints)}
        if unknown := [capsule.link for capsule in tool if capsule.link not in links]:
            raise InputError(f"robot_tool: {no_such('link', unknown[0], links)}")
        parts = [
            (link, mesh, False)
            for link, mesh in description.meshes.items()
            if link not in fixed or mesh.bounding_box.area < 2 * _SCENERY
        ]
        parts += [(capsule.link, capsule_mesh(capsule), True) for capsule in tool]
        if not parts:
            raise InputError("The URDF has only scenery. Give one with the robot's links.")
        self.kinematics = Kinematics(description, {link for link, _, _ in parts})
        area = sum(min(mesh.area, mesh.bounding_box.area) for _, mesh, _ in parts)
        self.spacing = max(_SPACING, math.sqrt(area / _MAX_POINTS))
        self._parts = [(link, *_sampled(mesh, self.spacing)) for link, mesh, _ in parts]
        counts = [len(points) for _, points, _ in self._parts]
        # The link name of each point.
        self.links = np.repeat([link for link, _, _ in parts], counts)
        self.is_tool = np.repeat([is_tool for _, _, is_tool in parts], counts)
        self.patches = np.cumsum([0, *(n for _, _, sizes in self._parts for n in sizes)])

    def points(self, joints: Mapping[str, float]) -> np.ndarray:
        """The surface points in the root link. `patches` has each patch's first index."""
        poses = self.kinematics.poses(joints)
        return np.concatenate([moved(points, poses[link]) for link, points, _ in self._parts])


def _sampled(mesh: Any, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """One surface point per voxel, sorted by patch, and the number of points in each patch."""
    import trimesh

    count = min(math.ceil(20 * mesh.area / spacing**2), 300_000)
    points = np.vstack([trimesh.sample.sample_surface(mesh, count, seed=0)[0], mesh.vertices])
    cubes = np.floor((points - points.min(axis=0)) / spacing).astype(np.int64)
    off_center = np.square(points - points.min(axis=0) - (cubes + 0.5) * spacing).sum(axis=1)
    cube, patch = (index @ (1, 1 << 20, 1 << 40) for index in (cubes, cubes // _PATCH))
    order = np.lexsort((off_center, cube, patch))
    chosen = order[np.diff(cube[order], prepend=-1) != 0]
    return points[chosen].astype(np.float32), np.unique(patch[chosen], return_counts=True)[1]
