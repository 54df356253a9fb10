import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import play, still

from skin_detection_ros.geometry.camera import pinhole
from skin_detection_ros.geometry.pose import pose_matrix, quaternion_of
from skin_detection_ros.io.pictures import read_picture
from skin_detection_ros.offline.gesture_examples import find_examples
from skin_detection_ros.output.placing import in_frame
from skin_detection_ros.output.speed import is_paused
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation.bench import LIGHT, Actor, Bench, Pose

# The drawn hand shows its back, so it is palm up only to a camera that looks up at it.
LOOKING_UP, LOOKING_DOWN = "0 0 0 0 0 0 1", "0 0 1 1 0 0 0"


def hands(pipeline, actor, seconds=1, with_depth=True, **settings):
    pipeline.configure(Settings(**settings))
    return [r.hands[0] for _, r in play(pipeline, Bench([actor]), seconds, with_depth=with_depth)]


def degrees(a, b):
    return math.degrees(math.acos(min(np.dot(a, b), 1)))


@pytest.mark.parametrize(("angle", "left"), [(0.0, False), (1.2, True), (-2.5, False)])
def test_the_pose_is_the_palms_center_and_axes(pipeline, angle, left):
    actor = Actor(lambda t: Pose(0.1, -0.03, 0.6, angle), LIGHT, left=left)
    pose = hands(pipeline, actor)[-1].palm_pose
    assert math.dist(pose[:3, 3], (0.1, -0.03, 0.6)) < 0.015
    assert degrees(pose[:3, 0], (math.sin(angle), -math.cos(angle), 0)) < 10
    assert degrees(pose[:3, 2], (0, 0, 1)) < 2
    np.testing.assert_allclose(pose[:3, :3] @ pose[:3, :3].T, np.eye(3), atol=1e-6)
    assert np.linalg.det(pose[:3, :3]) > 0


def test_depth_gives_the_palms_tilt(pipeline):
    bench = Bench([still(0, 0, 0.6)])
    bgr, depth, labels = bench.view(0)
    normal = np.array([0.4, 0.3, math.sqrt(0.75)])
    plane = 0.6 * normal[2] / (bench.camera.grid(depth.shape) @ normal)
    (hand,) = pipeline.process(bgr, 0, np.where(labels, plane, depth), bench.camera).hands
    assert degrees(hand.palm_pose[:3, 2], normal) < 3


@pytest.mark.parametrize(("with_depth", "metres", "most"), [(True, 0.002, 2), (False, 0.01, 4)])
def test_the_pose_of_a_trembling_hand_is_steady(pipeline, with_depth, metres, most):
    actor = Actor(lambda t: Pose(0.002 * math.sin(40 * t), 0.002 * math.cos(31 * t), 0.6), LIGHT)
    pipeline.configure(Settings())
    bench, poses = Bench([actor]), []
    for index in range(90):
        bgr, depth, _ = bench.view(index / 30)
        result = pipeline.process(bgr, index / 30, depth if with_depth else None, bench.camera)
        poses.append(result.hands[0].palm_pose)
    poses = np.array(poses[30:])
    assert poses[:, :3, 3].std(axis=0).max() < metres
    assert max(degrees(z, poses[0, :3, 2]) for z in poses[:, :3, 2]) < most


def test_the_pose_keeps_up_with_a_moving_hand(pipeline):
    last = hands(pipeline, Actor(lambda t: Pose(0.3 * t - 0.15, 0, 0.6), LIGHT))[-1]
    assert abs(last.palm_pose[0, 3] - 0.14) < 0.025


def test_without_a_range_there_is_no_pose(pipeline):
    (hand,) = pipeline.process(Bench([still()]).view(0).bgr, 0).hands
    assert hand.landmarks is not None and hand.palm_pose is None


@pytest.mark.parametrize("gestures", [False, True])
def test_a_still_open_palm_that_faces_up_is_offered_and_no_stop_sign(pipeline, gestures):
    seen = hands(pipeline, still(), camera_pose=LOOKING_UP, gestures=gestures)
    assert [hand.offered for hand in seen] == 10 * [False] + 20 * [True]
    assert {hand.gesture for hand in seen} == {"none", "offered" if gestures else "none"}
    assert not is_paused(False, {hand.gesture for hand in seen}, True)


@pytest.mark.parametrize("camera_pose", ["", LOOKING_DOWN])
def test_any_other_open_palm_is_the_stop_sign(pipeline, camera_pose):
    seen = hands(pipeline, still(), camera_pose=camera_pose, gestures=True)
    assert not any(hand.offered for hand in seen) and seen[-1].gesture == "open_palm"


def test_a_palm_that_is_still_moving_is_neither(pipeline):
    actor = Actor(lambda t: Pose(0.12 * t, 0, 0.6), LIGHT)
    seen = hands(pipeline, actor, camera_pose=LOOKING_UP, gestures=True)
    assert {(hand.offered, hand.gesture) for hand in seen} == {(False, "none")}


def test_photographed_palms_under_an_overhead_camera(pipeline, data):
    pipeline.configure(Settings(gesture_hold=1, camera_pose=LOOKING_DOWN))
    for example in find_examples(data / "test/gestures/nus2")[:400:40]:  # fists, then palms
        pipeline.reset()
        result = pipeline.process(read_picture(example.picture), 0, camera=pinhole(160, 120, 200))
        assert any(hand.offered for hand in result.hands) == (example.label == "b")


def test_the_pose_moves_into_the_target_frame(pipeline):
    ((_, result),) = play(pipeline, Bench([still(0.1, 0, 0.6)]), 1 / 30, with_depth=True)
    pose = in_frame(result, pose_matrix([0, 0, 1, 1, 0, 0, 0])).hands[0].palm_pose
    np.testing.assert_allclose(pose[:3, 2:].T, [(0, 0, -1), (0.1, 0, 0.4)], atol=0.02)


@given(st.tuples(*3 * [st.floats(-math.pi, math.pi)]))
def test_a_quaternion_gives_its_matrix_back(turn):
    rotation = cv2.Rodrigues(np.array(turn))[0]
    again = pose_matrix([0, 0, 0, *quaternion_of(rotation)])
    np.testing.assert_allclose(again[:3, :3], rotation, atol=1e-4)
