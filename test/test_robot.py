import csv
import itertools
import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from robots import STRAIGHT, RobotCell, ball
from scenes import covered
from scripted import Thing, World

from skin_detection_ros.geometry.camera import Camera
from skin_detection_ros.geometry.pose import moved, pose_matrix
from skin_detection_ros.output.placing import in_frame, obstacle_cloud
from skin_detection_ros.output.speed import Limits, by_separation
from skin_detection_ros.result import HandState, Separation, Status
from skin_detection_ros.robot.separation import bounding_balls, nearest_pair
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation import arm
from skin_detection_ros.simulation.bench import LIGHT, Actor, Pose, View

both = pytest.mark.parametrize("has_depth", [True, False], ids=["depth", "no depth"])


@both
def test_the_robot_at_work_is_masked_and_is_nothing_else(pipeline, has_depth):
    cell = RobotCell(pipeline, has_depth=has_depth)
    for index in range(50):
        result = cell.step(arm.joints_at(index / 10), interval=0.1)
        truth = cell.view.depth < 1.29
        assert (result.sight.state, result.hands, result.intrusions) == (Status.OK, [], [])
        assert result.separation.distance == math.inf
        assert result.robot_mask[truth].all()
        assert np.count_nonzero(result.robot_mask) < 3 * truth.sum()
    assert 0.1 < result.separation.robot_speed < 1


@pytest.mark.parametrize("gap", [0.08, 0.15, 0.4])
@pytest.mark.parametrize("has_depth", [True, False])
def test_separation_errs_small(pipeline, gap, has_depth):
    cell = RobotCell(pipeline, has_depth=has_depth)
    cell.step()
    separation = cell.step(paint=ball((gap + 0.06, 0, 0.915), cell.bench.camera)).separation
    assert gap - 0.07 < separation.distance <= gap
    assert separation.link == "forearm"
    assert math.dist(separation.robot_point, separation.human_point) == pytest.approx(gap, abs=0.07)


@both
@pytest.mark.parametrize("z", [0.87, 0.7], ids=["touching", "above"])
def test_a_hand_in_front_of_the_robot_is_a_hand(pipeline, has_depth, z):
    hand = Actor(lambda t: Pose(-0.3 * z / 0.9, max(0.5 - t, 0.02), z), LIGHT)
    cell = RobotCell(pipeline, [hand], has_depth, robot_padding=0.08)
    *_, result = (cell.step() for _ in range(30))
    assert covered(result, cell.view) > 0.6
    assert not (result.robot_mask & result.mask).any()
    assert result.separation.distance - result.separation.uncertainty < 0.9 - z


@pytest.mark.parametrize(("logit", "count"), [(2.8, 0), (8, 1)], ids=["doubtful", "sure"])
def test_a_track_on_the_robot_is_reported_only_if_the_networks_are_sure(pipeline, logit, count):
    cell = RobotCell(pipeline, has_depth=False)
    World(pipeline, Thing(200, 240, size=36, logit=logit))
    assert len(cell.step().hands) == count
    assert len(pipeline._finder.tracker.reported) == 1


def test_a_hand_under_the_robot_is_hidden_and_not_absent(pipeline):
    def path(t):
        return Pose(-0.25, np.interp(t, (0, 1.2, 4, 4.8), (0.7, 0.03, 0.03, 0.9)), 1.25)

    cell = RobotCell(pipeline, [Actor(path, LIGHT)], robot_tool="forearm 0.07 0 0.1 0.11")
    tool = ball((-0.17, 0, 0.84), cell.bench.camera, 0.11)
    results = [cell.step(paint=tool, interval=0.1) for _ in range(63)]
    assert {hand.state for r in results[16:40] for hand in r.hands} == {HandState.PREDICTED}
    assert all(r.hands and r.separation.distance < 0.25 for r in results[12:40])
    assert results[-1].separation.distance == math.inf


def test_what_the_robot_moves_over_is_still_there(pipeline):
    cell, away = RobotCell(pipeline), STRAIGHT | {"shoulder": 1.2}
    cell.step(away)
    for y in np.linspace(0.6, 0, 12).tolist() + [0] * 3:
        cell.step(away, paint := ball((-0.28, y, 1.25), cell.bench.camera, 0.04))
    for shoulder in np.linspace(1.2, 0, 8).tolist() + [0] * 25:
        result = cell.step(STRAIGHT | {"shoulder": shoulder}, paint, 0.1)
    assert 0.05 < result.separation.distance < 0.3


def test_a_tool_is_an_intrusion_until_it_is_declared(pipeline):
    for tool, count in (("", 1), ("forearm: 0.24,0,0.025, 0.34,0,0.025, 0.06", 0)):
        cell = RobotCell(pipeline, robot_tool=tool)
        pipeline.reset()
        cell.step(STRAIGHT | {"shoulder": 1.0})
        result = cell.step(paint=ball((0.1, 0, 0.915), cell.bench.camera), interval=0.2)
        assert len(result.intrusions) == count


@pytest.mark.parametrize(
    ("settings", "told", "cause"),
    [
        ({}, {"joints": None}, "elbow, shoulder"),
        ({}, {"joints": {"shoulder": 0, "elbow": math.nan}}, "stale for elbow"),
        ({}, {"joints": {"shoulder": 0.6, "elbow": 0}}, "contradicts"),
        ({}, {"camera": None}, "CameraInfo"),
        ({"camera_pose": ""}, {}, "camera_pose"),
        ({"camera_pose": "0.48 0.1 1.3 1 0 0 0"}, {}, "contradicts"),
        ({"camera_pose": "0.48 0 1.4 1 0 0 0"}, {}, "contradicts"),
        ({"camera_pose": "0.48 0 1.2 1 0 0 0"}, {}, "contradicts"),
        ({"camera_pose": "0.48 0 1.3 0.999 0 0 0.0436"}, {}, "contradicts"),
    ],
)
def test_distrust(pipeline, settings, told, cause):
    cell = RobotCell(pipeline, **settings)
    view = arm.with_arm(cell.bench.view(0), cell.bench, STRAIGHT)
    given = {"camera": cell.bench.camera, "joints": STRAIGHT} | told
    sight = pipeline.process(view.bgr, 0, view.depth, **given).sight
    assert (sight.state, cause in sight.reason) == (Status.DEGRADED, True)


@pytest.mark.parametrize(
    "lens",
    [{"distortion": np.array([-0.2, 0.05, 0, 0, 0])}, {"distortion": np.zeros(4), "fisheye": True}],
)
def test_the_mask_follows_the_lens(pipeline, lens):
    cell = RobotCell(pipeline, robot_padding=0.01)
    view, camera = arm.with_arm(cell.bench.view(0), cell.bench, STRAIGHT), cell.bench.camera
    bent = replace(camera, **lens)
    sources = (bent.grid((480, 640)) @ camera.matrix.T)[..., :2].astype(np.float32)
    bgr, depth = (cv2.remap(p, sources, None, 0, borderMode=cv2.BORDER_REPLICATE) for p in view[:2])
    result = pipeline.process(bgr, 0, depth, bent, STRAIGHT)
    assert result.sight.state == Status.OK
    assert result.robot_mask[:, 20:][depth[:, 20:] < 1.29].mean() > 0.99 * 255


def test_metres_go_into_another_frame_and_into_a_cloud(pipeline):
    cell, center = RobotCell(pipeline), np.array([0.3, 0.1, 1.0])
    assert obstacle_cloud(cell.step().things).shape == (0, 3)
    result = in_frame(cell.step(paint=ball(center, cell.bench.camera)), arm.CAMERA_POSE)
    center, cloud = moved(center, arm.CAMERA_POSE), obstacle_cloud(result.things)
    assert result.intrusions[0].position == pytest.approx(center, abs=0.04)
    assert np.linalg.norm(cloud - center, axis=1) == pytest.approx(0.06, abs=0.015)
    assert 20 < len(cloud) < 150
    cell.has_depth = False
    assert obstacle_cloud(cell.step(paint=ball((0.3, 0.1, 1), cell.bench.camera)).things) is None


@given(st.integers(0, 10**6))
def test_the_nearest_pair_is_that_of_trying_all(seed):
    rng = np.random.default_rng(seed)
    points = np.repeat(rng.uniform(-1, 2, (8, 3)), 6, axis=0) + rng.normal(0, 0.05, (48, 3))
    rays, depths = (
        np.c_[rng.uniform(-1, 1, (20, 2)), np.ones(20)],
        np.sort(rng.uniform(0, 2, (20, 2))),
    )
    along = rays[:, None] * np.linspace(*depths.T, 400).T[..., None]
    expected = np.linalg.norm(along[:, :, None] - points, axis=3).min()
    arrays, patches = [a.astype(np.float32) for a in (rays, depths, points)], np.arange(0, 49, 6)
    found = nearest_pair(*arrays, patches, bounding_balls(arrays[2], patches))[0]
    assert found == pytest.approx(expected, abs=0.005)


@given(st.floats(0, 2), st.floats(0, 3) | st.just(math.nan))
def test_the_scale_keeps_the_protective_distance(distance, speed):
    scale, _ = by_separation(Separation(distance, human_speed=speed, uncertainty=0.05), Limits())
    human = 1.6 if not speed > 1.6 else speed
    protective = human * (0.1 + 0.2 * scale) + 1.0 * scale * 0.1 + 0.1 * scale + 0.15 + 0.05
    assert distance >= protective - 1e-6 if scale else distance <= protective + 1e-6
    assert scale in (0, 1) or distance == pytest.approx(protective, abs=1e-6)
    assert by_separation(Separation(math.nan), Limits()).scale == 0


@given(st.lists(st.floats(-3, 3), min_size=3, max_size=3))
def test_a_quaternion_turns_as_its_axis_and_angle_do(turn):
    angle = math.hypot(*turn)
    quaternion = *np.multiply(turn, np.sinc(angle / 2 / math.pi) / 2), math.cos(angle / 2)
    expected = cv2.Rodrigues(np.array(turn))[0]
    assert pose_matrix([1, 2, 3, *quaternion])[:3] == pytest.approx(
        np.c_[expected, (1, 2, 3)], abs=1e-9
    )


def test_a_real_robot(pipeline, data):
    folder = data / "test/robot_rgbd"
    camera, pose = (
        Camera(960, 540, np.loadtxt(folder / "cam_K.txt")),
        np.loadtxt(folder / "camera_pose.txt"),
    )
    rows = list(csv.DictReader((folder / "joints.csv").read_text().splitlines()))
    tool = "link_7 0 0 0.03 0 0 0.12 0.06"
    pipeline.configure(Settings(robot_description=folder / "robot.urdf", robot_tool=tool))
    stamps = itertools.count()

    def process(n, paint=lambda view: None):
        depth = cv2.imread(str(folder / f"depth/{n}.png"), -1) / np.float32(1000)
        paint(view := View(cv2.imread(str(folder / f"images/{n}.jpg")), depth, None))
        joints = {name: float(value) for name, value in rows[n].items()}
        return pipeline.process(view.bgr, next(stamps) / 30, depth, camera, joints, pose), joints

    for n in (0, 1, 2, 3, 4, 2, 0):
        result, joints = process(n)
        assert (
            result.robot_mask[cv2.imread(str(folder / f"masks/{n}.png"), 0) > 127].mean()
            > 0.97 * 255
        )
        assert (result.sight.state, result.hands) == (Status.OK, [])
        assert result.separation.distance > 1
    points = moved(pipeline.robot.model.points(joints), np.linalg.inv(pose))
    for side, extreme in ((-1, points[:, 0].argmin()), (1, points[:, 0].argmax())):
        paint = ball(points[extreme] + np.array([side * 0.21, 0, 0]), camera)
        assert 0.08 < process(0, paint)[0].separation.distance < 0.17
