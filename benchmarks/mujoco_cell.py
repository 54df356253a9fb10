"""A UR5 and a person at a table, drawn by MuJoCo and seen by a depth camera with its faults."""

import os
import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

os.environ.setdefault("MUJOCO_GL", "osmesa")
import mujoco

from skin_detection_ros.geometry.camera import pinhole

ROBOTS = Path(__file__).parents[1] / ".venv-robots"
SIZE, FOCAL = (640, 480), 360.0
CAMERA = pinhole(*SIZE, FOCAL)
_EYE, _TARGET = np.array([0.2, -1.0, 2.2]), np.array([0.2, 0.0, 0.2])
_BALL, _CAPSULE, _BOX = (
    getattr(mujoco.mjtGeom, f"mjGEOM_{n}") for n in ("SPHERE", "CAPSULE", "BOX")
)


def ur5_urdf() -> Path:
    """From the package example-robot-data, which is fetched on first use."""
    if not ROBOTS.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", ROBOTS]
        subprocess.run([*pip, "example-robot-data"], check=True)
    return next(ROBOTS.rglob("ur5_robot.urdf"))


def camera_pose() -> np.ndarray:
    forward = (_TARGET - _EYE) / np.linalg.norm(_TARGET - _EYE)
    pose = np.eye(4)
    pose[:3] = np.column_stack([(1, 0, 0), np.cross(forward, (1, 0, 0)), forward, _EYE])
    return pose


class MujocoCell:
    """MuJoCo draws the URDF's collision meshes, and the pipeline reads its visual ones."""

    def __init__(self) -> None:
        urdf = ur5_urdf()
        share = next(p for p in urdf.parents if p.name == "example-robot-data").parent
        options = '<mujoco><compiler strippath="false" fusestatic="false"/></mujoco></robot>'
        text = re.sub(r"<(gazebo|transmission).*?</\1>", "", urdf.read_text(), flags=re.S)
        spec = mujoco.MjSpec.from_string(
            text.replace("package:/", str(share)).replace("</robot>", options)
        )
        self._robot = [geom for geom in spec.geoms if geom.meshname]
        for index, geom in enumerate(self._robot):
            geom.rgba = (0.75, 0.77, 0.8, 1) if index % 2 else (0.3, 0.55, 0.75, 1)
        self._furnish(spec)
        self._parts = self._add_person(spec)
        spec.visual.global_.offwidth, spec.visual.global_.offheight = SIZE
        spec.visual.quality.offsamples, spec.visual.quality.shadowsize = 0, 1024
        self._model = spec.compile()
        self._model.vis.headlight.ambient = 0.3
        self._data = mujoco.MjData(self._model)
        self._renderer = mujoco.Renderer(self._model, *SIZE[::-1])
        self.joints = [self._model.joint(n).name for n in range(self._model.njnt)]
        self._rng = np.random.default_rng(0)
        self._grain = self._rng.integers(0, 6, 2 * 3 * SIZE[0] * SIZE[1], np.uint8)

    def _furnish(self, spec: mujoco.MjSpec) -> None:
        world, rng, pose = spec.worldbody, np.random.default_rng(1), camera_pose()
        world.add_geom(type=_BOX, size=(5, 5, 0.01), pos=(0, 0, -0.76), rgba=(0.4, 0.42, 0.4, 1))
        world.add_geom(
            type=_BOX, size=(1, 0.7, 0.02), pos=(0.2, 0, -0.02), rgba=(0.7, 0.55, 0.36, 1)
        )
        for x, y in rng.uniform((-0.7, -0.6), (1.1, 0.6), (14, 2)):
            sides, color = (*rng.uniform(0.03, 0.09, 2), 0.02), (*rng.random(3), 1)
            world.add_geom(type=_BOX, size=sides, pos=(x, y, 0.02), rgba=color)
        world.add_light(pos=(1, 0.8, 4), dir=(-0.2, -0.2, -1), diffuse=3 * [0.35], castshadow=True)
        fovy = np.degrees(2 * np.arctan(SIZE[1] / 2 / FOCAL))
        world.add_camera(pos=_EYE, xyaxes=[*pose[:3, 0], *-pose[:3, 1]], fovy=fovy)

    def _add_person(self, spec: mujoco.MjSpec) -> dict[str, list]:
        """Each reaches along x, and ends at its body's origin."""
        arm, head = (spec.worldbody.add_body(mocap=True) for _ in range(2))

        def rod(body: mujoco.MjsBody, radius: float, *ends: float) -> mujoco.MjsGeom:
            return body.add_geom(type=_CAPSULE, size=(radius, 0, 0), fromto=ends)

        hand = [
            rod(arm, 0.009, -0.01 - abs(y), 1.5 * y, 0, -0.1, y, 0)
            for y in (-0.03, -0.01, 0.01, 0.03)
        ]
        hand += [rod(arm, 0.017, -0.1, y, 0, -0.18, y / 2, 0) for y in (-0.025, 0, 0.025)]
        hand += [rod(arm, 0.011, -0.1, 0.08, 0, -0.16, 0.03, 0)]
        sleeve = [
            rod(arm, 0.036, -0.21, 0, 0, -0.46, 0, 0.02),
            rod(arm, 0.05, -0.46, 0, 0.02, -0.72, 0, 0.2),
        ]
        shirt = [rod(arm, 0.16, -0.8, 0.18, 0.15, -0.85, 0.18, -0.8)]
        shirt += [rod(head, 0.17, -0.38, 0, -0.08, -0.9, 0, -0.6)]
        hair = [head.add_geom(type=_BALL, size=(0.1, 0, 0), pos=(-0.1, 0, 0))]
        return {"hand": hand, "sleeve": sleeve, "shirt": shirt, "hair": hair}

    def dress(self, **colors: tuple) -> None:
        for part, color in colors.items():
            self._model.geom_rgba[[geom.id for geom in self._parts[part]], :3] = color

    def place(self, joints: np.ndarray, tip: np.ndarray, heading: float, is_head: bool) -> None:
        self._data.qpos[:], self._data.mocap_pos[:] = joints, (0, 0, -9)
        self._data.mocap_pos[int(is_head)] = tip
        self._data.mocap_quat[:] = np.cos(heading / 2), 0, 0, np.sin(heading / 2)
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_comPos(self._model, self._data)
        mujoco.mj_camlight(self._model, self._data)

    def distance(self) -> float:
        """The true one from the person to the robot, up to a metre."""
        person = [geom.id for geoms in self._parts.values() for geom in geoms]
        pairs = ((link.id, part) for link in self._robot for part in person)
        return min(
            mujoco.mj_geomDistance(self._model, self._data, *pair, 1.0, None) for pair in pairs
        )

    def view(self, has_depth: bool) -> tuple[np.ndarray, np.ndarray | None]:
        renderer, rng = self._renderer, self._rng
        renderer.update_scene(self._data, 0)
        bgr = cv2.cvtColor(renderer.render(), cv2.COLOR_RGB2BGR)
        bgr = cv2.add(bgr, self._grain[rng.integers(bgr.size) :][: bgr.size].reshape(bgr.shape))
        if not has_depth:
            return bgr, None
        renderer.enable_depth_rendering()
        renderer.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = False
        depth = renderer.render()
        renderer.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = True
        renderer.disable_depth_rendering()
        # A stereo camera's noise is blotchy and grows with range. It has holes, most at edges.
        noise, holes = (cv2.resize(rng.standard_normal((60, 80), "f4"), SIZE) for _ in range(2))
        is_edge = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0.05
        depth = depth + 0.004 * depth * depth * noise
        return bgr, np.where((holes > 1.15) | (is_edge & (holes > 0)), np.float32(0), depth)
