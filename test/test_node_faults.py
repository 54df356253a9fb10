"""Each fault, against real node processes. Deadlines have slack for a busy machine."""

import itertools
import os
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("skin_detection_ros.msg", reason="run through scripts/test")

from ros_rig import BENCH, BEST_EFFORT, RELIABLE
from sensor_msgs.msg import Image
from skin_detection_ros.msg import HandStatus
from std_srvs.srv import Trigger

from skin_detection_ros.io.encodings import seconds_of
from skin_detection_ros.ros.environment import node_command
from skin_detection_ros.ros.messages import byte_array, image_message
from skin_detection_ros.simulation.bench import Bench

OK, DEGRADED, BLIND = HandStatus.OK, HandStatus.DEGRADED, HandStatus.BLIND


def assert_recovers(ros):
    """Within 10 good frames. A busy machine may lose some, which starts the count again."""
    ros.make, answered = ros.good_image, len(ros.heard["hand/roi"])
    ros.wait_for_state(OK)
    assert len(ros.heard["hand/roi"]) - answered <= 10 + 7
    assert len(ros.next("hand/roi").hands) == 1


def assert_blind_and_silent(ros, reason):
    ros.wait_for_state(BLIND, reason)
    time.sleep(0.1)
    counts = len(ros.heard["hand/roi"]), len(ros.heard["hand/mask"])
    statuses = ros.during("hand/status", 0.8)
    assert {status.state for status in statuses} == {BLIND}
    assert len(statuses) >= 8
    assert counts == (len(ros.heard["hand/roi"]), len(ros.heard["hand/mask"]))


def flat(ros, color):
    noise = np.random.default_rng().integers(0, 3, (240, 320, 3))
    return image_message((noise + color).astype(np.uint8), ros.header())


def test_an_unset_state_is_not_ok():
    assert HandStatus().state != OK


@pytest.mark.parametrize("use_sim_time", [False, True], ids=["wall clock", "paused clock"])
def test_frames_stop(ros, use_sim_time):
    ros.start_hand_node(use_sim_time=use_sim_time)
    ros.make, stopped = None, time.monotonic()
    ros.wait_for_state(BLIND, "no frame")
    assert 0.2 < time.monotonic() - stopped < 0.7
    assert_blind_and_silent(ros, "no frame")
    assert_recovers(ros)


def test_frames_cannot_be_decoded(ros):
    ros.start_hand_node()
    for cause, width, encoding, length in [
        ("mono", 8, "mono8", 64),
        ("short", 8, "bgr8", 100),
        ("empty", 0, "bgr8", 0),
        ("too large", 10**6, "bgr8", 64),
        ("not supported", 8, "h264", 64),
    ]:
        data = byte_array(np.zeros(length, np.uint8))
        image = Image(height=8, width=width, step=3 * width, encoding=encoding, data=data)
        ros.make = lambda image=image: image
        assert_blind_and_silent(ros, cause)
        assert sum(cause in line for line in ros.log.splitlines()) == 1
    assert_recovers(ros)


@pytest.mark.parametrize(
    ("fault", "color"), [("black", 0), ("washed out", 253), ("covered", (50, 70, 120))]
)
def test_the_picture_is(ros, fault, color):
    ros.start_hand_node()
    ros.make = lambda: flat(ros, color)
    assert_blind_and_silent(ros, fault)
    assert_recovers(ros)


def test_a_fault_inside_the_pipeline(ros, tmp_path):
    script = Path(__file__).with_name("faulty_hand_node.py")
    ros.spawn(
        [
            sys.executable,
            script,
            tmp_path / "fail",
            *node_command("hand_node", ros.namespace, {})[1:],
        ]
    )
    ros.start_camera()
    ros.wait_for_state(OK, timeout=120)
    (tmp_path / "fail").touch()
    assert_blind_and_silent(ros, "fault inside the pipeline")
    (tmp_path / "fail").unlink()
    assert_recovers(ros)


def test_the_picture_freezes(ros):
    ros.start_hand_node(freeze_timeout=0.5)
    buffers = itertools.cycle([BENCH.view(n).bgr for n in range(4)])
    ros.make = lambda: image_message(next(buffers), ros.header())
    ros.wait_for_state(BLIND, "frozen")
    assert ros.during("hand/roi", 0.3)
    ros.set(freeze_timeout=0)
    ros.wait_for_state(OK)


def test_the_picture_is_too_poor(ros):
    ros.start_hand_node()
    ros.make = lambda: image_message(BENCH.view(time.monotonic()).bgr // 7, ros.header())
    ros.wait_for_state(DEGRADED, "dark")
    assert ros.during("hand/roi", 0.3)
    assert_recovers(ros)


def test_frames_are_lost(ros):
    ros.start_hand_node()
    time.sleep(0.6)
    ros.make = lambda: ros.good_image() if round(time.monotonic() / 0.05) % 3 == 0 else None
    ros.wait_for_state(DEGRADED, "lost")
    assert_recovers(ros)


def test_old_frames_are_degraded_from_the_start_unless_max_age_allows_them(ros):
    def behind(seconds):
        image = ros.good_image()
        image.header.stamp.sec -= seconds
        return image

    ros.make = lambda: behind(3600)
    ros.start("hand_node")
    ros.start_camera()
    assert "use_sim_time" in ros.wait_for_state(DEGRADED, "clock sync", timeout=120).reason
    assert ros.during("hand/mask", 0.3)
    ros.set(max_age=4000)
    ros.wait_for_state(OK)
    ros.make = lambda: behind(3601)
    ros.wait_for_state(DEGRADED, "late")
    assert_recovers(ros)


def test_a_moved_camera_is_degraded_until_the_reference_is_captured(ros, tmp_path):
    ros.listen(Image, "hand/intrusion_mask")
    ros.start_hand_node(reference_file=str(tmp_path / "cell.npz"))
    other = Bench([], (320, 240), seed=4)
    ros.make = lambda: image_message(other.view(time.monotonic()).bgr, ros.header())
    ros.wait_for_state(DEGRADED, "moved")
    assert ros.next("hand/roi").intrusions
    assert any(ros.next("hand/intrusion_mask").data)
    assert ros.call(Trigger, "capture_reference").success
    ros.wait_for_state(OK)
    assert not ros.next("hand/roi").unexplained_motion
    assert (tmp_path / "cell.npz").is_file()
    ros.stop_camera()
    ros.wait_for_state(BLIND)
    assert not ros.call(Trigger, "capture_reference").success


def test_the_camera_starts_late(ros):
    ros.start("hand_node")
    ros.wait_for_state(HandStatus.STARTING, f"{ros.namespace}/camera/image_raw", timeout=120)
    ros.wait(lambda: f"Waiting for images on {ros.namespace}/camera/image_raw" in ros.log)
    ros.start_camera(BEST_EFFORT)
    ros.wait_for_state(OK)


def test_the_camera_restarts_with_the_same_or_the_other_qos(ros):
    ros.start_hand_node()
    for qos in (RELIABLE, BEST_EFFORT, RELIABLE):
        ros.stop_camera()
        ros.wait_for_state(BLIND, "no frame")
        ros.start_camera(qos)
        assert_recovers(ros)
        (subscriber,) = ros.node.get_subscriptions_info_by_topic(
            f"{ros.namespace}/camera/image_raw"
        )
        assert subscriber.qos_profile.reliability == qos.reliability


def test_the_node_is_killed(ros):
    ros.start("speed_limiter", robot_position=[0.0, 0.0, 3.0])
    node = ros.start("hand_node")
    ros.start("camera_node", source="simulated", width=320, height=240)
    ros.next("speed_scale", lambda scale: scale.data == 1, timeout=120)
    node.kill()
    killed = time.monotonic()
    ros.next("speed_scale", lambda scale: scale.data == 0)
    assert time.monotonic() - killed < 0.3 + 0.1
    assert {scale.data for scale in ros.during("speed_scale", 0.5)} == {0}


def test_parameters_change_at_20_hz_under_load(ros):
    ros.start_hand_node()
    answered, start = len(ros.heard["hand/roi"]), time.monotonic()
    for step in range(40):
        assert ros.set(confirm_threshold=1 + step / 10, mask_margin=step % 5).successful
        time.sleep(max(start + 0.05 * step - time.monotonic(), 0))
    results = ros.heard["hand/roi"][answered:]
    assert len(results) > 10 * (time.monotonic() - start)
    assert {tuple(hand.id for hand in result.hands) for result in results} == {(1,)}


def test_a_subscriber_stalls(ros):
    ros.start_hand_node()
    code = "import rclpy, sensor_msgs.msg as m; rclpy.init(); n = rclpy.create_node('slow'); "
    code += f"n.create_subscription(m.Image, '{ros.namespace}/hand/mask', "
    code += "lambda _: print('heard', flush=True), 1)"
    slow = ros.spawn([sys.executable, "-c", f"{code}; rclpy.spin(n)"])
    ros.wait(lambda: "heard" in ros.log)
    os.kill(slow.pid, signal.SIGSTOP)
    try:
        results = ros.during("hand/roi", 3)
    finally:
        slow.kill()
    assert len(results) > 40
    assert seconds_of(ros.header()) - seconds_of(results[-1].header) < 0.5
