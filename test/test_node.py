import itertools
import math
import signal
import subprocess
import time

import cv2
import numpy as np
import pytest

pytest.importorskip("skin_detection_ros.msg", reason="run through scripts/test")

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import DescribeParameters
from ros_rig import BENCH, RELIABLE
from rosbags.rosbag2 import StoragePlugin
from scenes import iou, one_hand
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from skin_detection_ros.msg import GestureEvent, Hand, HandStatus
from std_srvs.srv import SetBool, Trigger
from test_cli import write_bag
from visualization_msgs.msg import MarkerArray

from skin_detection_ros.io.encodings import seconds_of
from skin_detection_ros.ros.environment import node_command
from skin_detection_ros.ros.messages import byte_array, camera_message, image_message
from skin_detection_ros.ros.robot_inputs import LATCHED
from skin_detection_ros.settings import METHODS, SPECS
from skin_detection_ros.simulation.bench import Bench


def pixels(mask):
    return np.array(mask.data).reshape(mask.height, mask.width)


def test_every_frame_is_answered_under_its_own_header(ros):
    ros.start_hand_node(release_time=0.0)
    ros.make, small = None, Bench([], (200, 100)).view(0)
    time.sleep(0.2)
    for stamp, view in ((7, BENCH.view(0)), (7, one_hand()), (0, small), (3, BENCH.view(1))):
        header = ros.header()
        header.stamp.sec, header.stamp.nanosec, header.frame_id = stamp, 0, f"cam{view.bgr.size}"
        ros.camera.publish(image_message(view.bgr, header))
        ros.wait(
            lambda h=header: (
                ros.heard["hand/mask"][-1].header == ros.heard["hand/roi"][-1].header == h
            )
        )
        mask, hands = ros.heard["hand/mask"][-1], ros.heard["hand/roi"][-1].hands
        assert (mask.encoding, pixels(mask).shape) == ("mono8", view.labels.shape)
        assert len(hands) == view.labels.max()
        for hand in hands:
            roi = hand.roi
            assert iou(pixels(mask), view.labels) > 0.75
            assert (roi.x_offset, roi.y_offset, roi.width, roi.height) == cv2.boundingRect(
                pixels(mask)
            )
            assert hand.range_source == Hand.RANGE_UNKNOWN
            assert math.isnan(hand.position.z)
    values = {value.key for value in ros.next("/diagnostics").status[0].values}
    assert {"input rate (Hz)", "frames dropped", "median latency (ms)"} <= values


def test_compressed_images(ros):
    def jpeg():
        data = byte_array(cv2.imencode(".jpg", BENCH.view(time.monotonic()).bgr)[1])
        return CompressedImage(header=ros.header(), format="rgb8; jpeg compressed bgr8", data=data)

    ros.make = jpeg
    ros.start_camera(kind=CompressedImage, topic="camera/image_raw/compressed")
    ros.start("hand_node")
    assert len(ros.next("hand/roi", timeout=120).hands) == 1


def test_parameters_change_live_and_bad_ones_are_refused(ros):
    ros.start_hand_node()
    described = ros.call(DescribeParameters, "describe_parameters", names=list(SPECS)).descriptors
    assert all(descriptor.description for descriptor in described)
    assert described[1].floating_point_range[0].to_value == 1000
    assert ros.set(confirm_threshold=2).successful
    for name, value, reason in [
        ("confirm_threshold", math.nan, "0.001"),
        ("confirm_threshold", "high", "0.001"),
        ("confirm_threshold", 5000.0, "1000"),
        ("color_model", "/no/such.npz", "won't load"),
        ("model_dir", "/no/such", "missing"),
        ("confirm_treshold", 3.0, "confirm_threshold"),
    ]:
        result = ros.set(**{name: value})
        assert not result.successful
        assert reason in result.reason
    assert (ros.get("confirm_threshold"), ros.get("color_model")) == (2, "")
    for method in reversed(METHODS):
        assert ros.set(method=method).successful
        state = Hand.VERIFIED if method == "guided" else Hand.COLOR_ONLY
        ros.next(
            "hand/roi", lambda message, state=state: {h.state for h in message.hands} <= {state}
        )
    assert ros.set(method="color", confirm_threshold=1000, pending_threshold=1000).successful
    after = seconds_of(ros.header())
    assert not pixels(ros.next("hand/mask", lambda m: seconds_of(m.header) > after)).any()


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"release_time": -1}, "release_time must be"),
        ({"model_dir": "/no/such"}, "weights are missing"),
    ],
)
def test_a_bad_start_exits_with_its_cause(ros, parameters, cause):
    assert ros.start("hand_node", **parameters).wait(60) == 1
    assert cause in ros.log
    assert "Traceback" not in ros.log


@pytest.mark.parametrize(
    ("executable", "given", "meant"),
    [
        ("hand_node", "confirm_treshold", "confirm_threshold"),
        ("camera_node", "feild_of_view", "field_of_view"),
        ("speed_limiter", "stop_distanse", "stop_distance"),
    ],
)
def test_a_misspelt_parameter_is_named(ros, executable, given, meant):
    ros.start(executable, **{given: 0.5})
    ros.wait(lambda: f"The nearest is {meant!r}. It is ignored." in ros.log, timeout=60)


def with_file(ros, path, text):
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    return ros.spawn([*node_command("hand_node", ros.namespace, {}), "--params-file", path])


@pytest.mark.parametrize("title", ["/**/hand_node", "/hand_segmentation"])
def test_a_parameter_file_that_would_miss_the_node_is_logged(ros, tmp_path, title):
    text = f"{title}:\n  ros__parameters:\n    release_time: 5\n"
    with_file(ros, tmp_path / "p.yaml", text)
    ros.wait(lambda: "Parameters set for hand_node: none" in ros.log, timeout=60)
    assert "'/**/hand_segmentation'" in ros.log


def test_a_parameter_file_may_be_shared_with_other_nodes(ros, tmp_path):
    text = """
        /**: {ros__parameters: {robot_name: arm, tf_timeout: 0.2}}
        depth_driver: {ros__parameters: {min_depth: 0.3, exposure: 5}}
        other_cell:
          hand_segmentation: {ros__parameters: {release_time: 5}}\t# a tab
    """
    with_file(ros, tmp_path / "p.yaml", text)
    assert (ros.get("release_time"), ros.get("min_depth")) == (1, 0)
    assert "'robot_name'" in ros.log


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signals_end_every_node_quietly(ros, number):
    ros.start("hand_node")
    ros.start("camera_node", source="simulated", width=320, height=240)
    ros.start("speed_limiter", robot_position=[0, 0, 3])
    ros.next("speed_scale", lambda scale: scale.data > 0, timeout=120)
    for process in ros.processes:
        process.send_signal(number)
    assert [process.wait(10) for process in ros.processes] == [0, 0, 0]
    assert "Traceback" not in ros.log


def test_the_simulated_camera_gives_metres_markers_and_an_overlay(ros):
    topics = {"hand/markers": MarkerArray, "hand/overlay": Image}
    for topic, kind in topics.items():
        ros.listen(kind, topic)
    ros.start("hand_node")
    ros.start("camera_node", source="simulated", rate=15)
    measured = [Hand.RANGE_MEASURED] * 2
    hands = ros.next("hand/roi", lambda m: [h.range_source for h in m.hands] == measured, 120).hands
    assert all(0.59 < hand.position.z < 0.73 and len(hand.landmarks) == 21 for hand in hands)
    for hand in hands:
        palm, turn = hand.palm_pose.position, hand.palm_pose.orientation
        assert abs(palm.z - hand.position.z) < 0.01 and abs(palm.x - hand.position.x) < 0.04
        assert turn.z**2 + turn.w**2 > 0.99 and not hand.offered  # it faces away from the camera
    assert [marker.ns for marker in ros.next("hand/markers").markers].count("hands") == 2
    assert ros.next("hand/overlay").encoding == "bgr8"


def test_a_gesture_event_ends_when_the_node_goes_blind(ros):
    ros.listen(GestureEvent, "hand/gesture")
    ros.start_hand_node()
    ros.set(gestures=True)
    events = ros.wait(lambda: ros.heard["hand/gesture"])
    assert (events[0].gesture, events[0].started) == ("open_palm", True)
    ros.stop_camera()
    ros.wait_for_state(HandStatus.BLIND)
    ros.wait(lambda: 2 * sum(event.started for event in events) == len(events))


def test_late_or_unaligned_depth_keeps_the_2d_result(ros):
    depths = ros.node.create_publisher(Image, "camera/aligned_depth/image_raw", RELIABLE)
    infos = ros.node.create_publisher(CameraInfo, "camera/camera_info", RELIABLE)
    ros.start_hand_node()

    def source(seconds_late=0, frame="test_camera", step=1):
        def make():
            image, header = ros.good_image(), ros.header()
            infos.publish(camera_message(BENCH.camera, (240, 320), image.header))
            header.stamp.sec, header.frame_id = header.stamp.sec - seconds_late, frame
            depths.publish(image_message(BENCH.view(0).depth[::step, ::step], header))
            return image

        ros.make = make
        time.sleep(0.7)
        return ros.next("hand/roi").hands[0].range_source

    assert source() == Hand.RANGE_MEASURED
    assert source(seconds_late=1) == Hand.RANGE_ESTIMATED
    ros.wait_for_state(HandStatus.DEGRADED, "late")
    assert source(frame="depth_camera") == source(step=2) == Hand.RANGE_ESTIMATED
    ros.wait_for_state(HandStatus.DEGRADED, "not aligned")
    assert source() == Hand.RANGE_MEASURED
    ros.wait_for_state(HandStatus.OK)
    ros.make = ros.good_image
    ros.wait_for_state(HandStatus.DEGRADED, "depth has stopped")
    assert "'depth_camera'" in ros.log


def test_a_latched_camera_info_and_compressed_depth_at_five_frames_a_second(ros):
    infos = ros.node.create_publisher(CameraInfo, "camera/camera_info", LATCHED)
    infos.publish(camera_message(BENCH.camera, (240, 320), ros.header()))
    depths = ros.node.create_publisher(CompressedImage, "depth/compressedDepth", RELIABLE)
    png = cv2.imencode(".png", np.uint16(1000 * BENCH.view(0).depth))[1].tobytes()
    data, ticks = byte_array(np.frombuffer(bytes(12) + png, np.uint8)), itertools.count()

    def make():
        if next(ticks) % 4 == 0:
            image = ros.good_image()
            depths.publish(CompressedImage(header=image.header, format="16UC1", data=data))
            return image

    ros.make, remap = make, "camera/aligned_depth/image_raw:=depth/compressedDepth"
    ros.spawn([*node_command("hand_node", ros.namespace, {}), "-r", remap])
    ros.start("speed_limiter", robot_position=[0, 0, 3])
    ros.start_camera()
    ros.next("speed_scale", lambda scale: scale.data == 1, timeout=120)
    assert ros.next("hand/roi").hands[0].range_source == Hand.RANGE_MEASURED
    assert {scale.data for scale in ros.during("speed_scale", 1.5)} == {1}


def test_lifecycle_and_services(ros):
    def change(transition):
        assert ros.call(ChangeState, "change_state", transition=Transition(id=transition)).success

    ros.start("hand_node", autostart=False)
    ros.start_camera()
    ros.wait_for_state(HandStatus.BLIND, "not active", timeout=60)
    for id_ in (Transition.TRANSITION_ACTIVATE, 200):
        assert not ros.call(ChangeState, "change_state", transition=Transition(id=id_)).success
    change(Transition.TRANSITION_CONFIGURE)
    assert not ros.heard["hand/roi"]
    change(Transition.TRANSITION_ACTIVATE)
    ros.wait_for_state(HandStatus.OK)
    assert ros.call(SetBool, "freeze_adaptation", data=True).success
    ros.set(release_time=60.0)
    ros.make = lambda: image_message(Bench([], (320, 240)).view(time.monotonic()).bgr, ros.header())
    ros.next("hand/roi", lambda message: message.hands[0].state == Hand.PREDICTED)
    assert ros.call(Trigger, "reset").success
    ros.next("hand/roi", lambda message: not message.hands)
    change(Transition.TRANSITION_DEACTIVATE)
    ros.wait_for_state(HandStatus.BLIND, "not active")
    assert not ros.during("hand/roi", 0.4)


def test_a_bag_loops_on_sim_time(ros, tmp_path):
    bag = write_bag(tmp_path / "bag", StoragePlugin.MCAP)
    ros.start("hand_node", use_sim_time=True)
    ros.start("camera_node", source=str(bag), publish_clock=True, use_sim_time=True, rate=15)
    ros.wait_for_state(HandStatus.OK, timeout=120)
    stamps = [seconds_of(message.header) for message in ros.during("hand/roi", 2)]
    assert 100 <= min(stamps) < max(stamps) < 101
    assert (np.diff(stamps) < 0).sum() >= 2
    ros.wait_for_state(HandStatus.OK)


def test_no_camera_is_an_error_that_shows_the_choices(ros):
    assert ros.start("camera_node", source=63).wait(60) == 1
    assert "source:=simulated" in ros.log
    assert "image_topic:=" in ros.log


def test_cv_bridge_reads_our_masks_and_we_read_its_images(ros):
    python = ["/usr/bin/python3", "-I", "-c"]
    if subprocess.run([*python, "import cv_bridge, sensor_msgs.msg"], env={}).returncode:
        pytest.skip("Debian's python3-cv-bridge is not installed")
    bridge = "import sys, numpy, cv_bridge, sensor_msgs.msg as m; b, i, o = cv_bridge.CvBridge(), "
    bridge += "sys.stdin.buffer.read(), sys.stdout.buffer; "
    view = BENCH.view(0)
    send = (
        "p = numpy.frombuffer(i, 'u1').reshape(240, 320, 3); "
        + "o.write(b.cv2_to_imgmsg(p, 'rgb8').data)"
    )
    data = subprocess.check_output(
        [*python, bridge + send], input=view.bgr[..., ::-1].tobytes(), env={}
    )
    fields = {"height": 240, "width": 320, "encoding": "rgb8", "step": 960}
    ros.make = lambda: Image(
        header=ros.header(), data=byte_array(np.frombuffer(data, "u1")), **fields
    )
    ros.start_hand_node(freeze_timeout=0)
    mask = ros.next("hand/mask")
    fields = {name: getattr(mask, name) for name in (*fields, "is_bigendian")}
    read = f"o.write(b.imgmsg_to_cv2(m.Image(data=i, **{fields}), 'mono8').tobytes())"
    data = subprocess.check_output([*python, bridge + read], input=bytes(mask.data), env={})
    assert iou(np.frombuffer(data, "u1").reshape(240, 320), view.labels) > 0.75
