"""The robot, the limiter and their consumers, as real processes."""

import math
import sys
import time
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("skin_detection_ros.msg", reason="run through scripts/test")

from geometry_msgs.msg import Point, TransformStamped, Twist, TwistStamped, Vector3
from robots import KNOWN, STRAIGHT, ball
from sensor_msgs.msg import CameraInfo, Image, JointState, PointCloud2
from skin_detection_ros.msg import Hand, HandArray, HandStatus, Intrusion, Separation
from std_msgs.msg import Float64, Header, String
from std_srvs.srv import SetBool, Trigger

from skin_detection_ros.ros.messages import camera_message, image_message
from skin_detection_ros.ros.robot_inputs import LATCHED
from skin_detection_ros.simulation import arm

OK, DEGRADED = HandStatus.OK, HandStatus.DEGRADED
BENCH = arm.robot_bench((320, 240), [])


class Cell:
    """A depth camera and a robot's driver."""

    def __init__(self, ros):
        self.ros, self.joints, self.joints_late, self.paint = ros, STRAIGHT, 0, lambda view: None
        topics = {
            "camera/aligned_depth/image_raw": Image,
            "camera/camera_info": CameraInfo,
            "joint_states": JointState,
        }
        self.depth, self.info, self.states = (
            ros.node.create_publisher(kind, name, 2) for name, kind in topics.items()
        )
        self.description = ros.node.create_publisher(String, "robot_description", LATCHED)
        ros.listen(Separation, "hand/separation")
        ros.listen(PointCloud2, "hand/obstacles")
        ros.make = self.make

    def make(self):
        view, header = (
            arm.with_arm(BENCH.view(time.monotonic()), BENCH, STRAIGHT),
            self.ros.header(),
        )
        self.paint(view)
        state = JointState(
            header=self.ros.header(), name=[*self.joints], position=[*self.joints.values()]
        )
        state.header.stamp.sec -= self.joints_late
        self.states.publish(state)
        self.info.publish(camera_message(BENCH.camera, (240, 320), header))
        self.depth.publish(image_message(view.depth, header))
        return image_message(view.bgr, header)


def test_each_kind_of_distrust_and_its_end(ros):
    cell, urdf = Cell(ros), arm.URDF.read_text()
    ros.start("speed_limiter")
    ros.start_hand_node()
    assert ros.next("speed_scale").data == 0  # it knows no robot

    def check(cause, cure):
        ros.wait_for_state(DEGRADED, cause, timeout=60)
        ros.next("speed_scale", lambda scale: scale.data == 0)
        cure()
        ros.next("speed_scale", lambda scale: scale.data == 1, timeout=60)

    cell.description.publish(String(data=urdf))
    check("transform", lambda: ros.set(camera_pose=KNOWN["camera_pose"]))
    for name, value, cause in (("joints", {}, "joint states"), ("joints_late", 1, "stale")):
        good = getattr(cell, name)
        setattr(cell, name, value)
        check(cause, lambda name=name, good=good: setattr(cell, name, good))
    ros.set(camera_pose="0.48 0.1 1.3 1 0 0 0")
    check("contradicts", lambda: ros.set(camera_pose=KNOWN["camera_pose"]))
    ros.set(target_frame="nowhere")
    check("'nowhere' failed", lambda: ros.set(target_frame=""))
    mesh = '<mesh filename="package://gone/base.stl"/>'
    cell.description.publish(String(data=urdf.replace('<box size="0.34 0.1 0.06"/>', mesh)))
    check("gone/base.stl is missing", lambda: cell.description.publish(String(data=urdf)))


@pytest.mark.parametrize("by_tf", [False, True], ids=["camera_pose", "tf2"])
def test_separation_and_obstacles_in_the_target_frame(ros, by_tf):
    cell, settings = Cell(ros), KNOWN | {"target_frame": "base"}
    if by_tf:
        tf2_ros = pytest.importorskip("tf2_ros", reason="tf2_ros is not installed")
        sent = TransformStamped(header=Header(frame_id="base"), child_frame_id="test_camera")
        sent.transform.translation = Vector3(x=0.48, z=1.3)
        sent.transform.rotation.x, sent.transform.rotation.w = 1.0, 0.0
        tf2_ros.StaticTransformBroadcaster(ros.node).sendTransform(sent)
        settings["camera_pose"] = ""
    ros.start("speed_limiter")
    ros.start_hand_node(**settings)
    assert ros.next("hand/separation").distance == math.inf
    assert ros.next("hand/obstacles").width == 0
    cell.paint = ball((0.46, 0, 0.915), BENCH.camera)
    near = ros.next("hand/separation", lambda separation: separation.distance < 1)
    assert (near.header.frame_id, near.link) == ("base", "forearm")
    assert 0.35 < near.distance < 0.4
    assert (near.robot_point.x, near.robot_point.z) == pytest.approx((0.48, 0.39), abs=0.04)
    assert ros.next("hand/roi").intrusions[0].position.x == pytest.approx(0.94, abs=0.04)
    cloud = np.frombuffer(ros.next("hand/obstacles").data, np.float32).reshape(-1, 3)
    assert np.abs(cloud - (0.94, 0, 0.385)).max() < 0.08
    assert 0 < ros.next("speed_scale", lambda scale: scale.data < 1).data < 0.2


def test_the_simulated_robot_works_slows_stops_and_resumes(ros):
    ros.listen(JointState, "joint_states")
    ros.listen(Separation, "hand/separation")
    ros.start("speed_limiter")
    ros.start("hand_node", camera_pose=KNOWN["camera_pose"])
    ros.start("camera_node", source="simulated_robot", width=320, height=240)
    for pace in (lambda s: s == 1, lambda s: 0 < s < 1, lambda s: s == 0):
        ros.next("speed_scale", lambda scale, pace=pace: pace(scale.data), timeout=120)
    ros.next("hand/separation", lambda separation: separation.distance < 0.25, timeout=30)
    time.sleep(0.2)
    assert len({tuple(state.position) for state in ros.during("joint_states", 0.3)}) == 1
    ros.next("speed_scale", lambda scale: scale.data == 1)
    assert len({tuple(state.position) for state in ros.during("joint_states", 0.3)}) > 1


def test_the_limiter_takes_the_worst_of_several_cameras(ros):
    ros.start("speed_limiter", cameras=["left", "right"])
    kinds = {"status": HandStatus, "roi": HandArray, "separation": Separation}
    topics = {
        side: [ros.node.create_publisher(k, f"{side}/hand/{n}", 1) for n, k in kinds.items()]
        for side in ("left", "right")
    }
    ros.wait(lambda: all(p.get_subscription_count() for own in topics.values() for p in own), 60)

    ros.next("speed_scale")

    def scale(left, right, state=OK):
        for _ in range(8):
            for side, distance, own in (("left", left, OK), ("right", right, state)):
                sent = [HandStatus(state=own), HandArray(has_robot=True)]
                sent += [Separation(distance=distance)] if distance else []
                for publisher, message in zip(topics[side], sent, strict=False):
                    publisher.publish(message)
            time.sleep(0.04)
        return round(ros.heard["speed_scale"][-1].data, 2)

    assert scale(math.inf, 2.0) == 1
    assert scale(0.57, 0.7) == scale(math.inf, 0.57) == 0.5
    assert scale(2.0, 2.0, DEGRADED) == scale(2.0, None) == 0


def test_the_moveit_bridge(ros):
    kind = pytest.importorskip(
        "moveit_msgs.msg", reason="moveit_msgs is not installed"
    ).CollisionObject
    ros.listen(kind, "/collision_object")
    statuses, rois = (
        ros.node.create_publisher(k, f"hand/{n}", 1)
        for n, k in (("status", HandStatus), ("roi", HandArray))
    )
    ros.start("moveit_bridge")
    ros.wait(lambda: statuses.get_subscription_count() == rois.get_subscription_count() == 2, 60)

    def sent(state, **things):
        statuses.publish(HandStatus(state=state))
        time.sleep(0.3)
        ros.heard["/collision_object"].clear()
        rois.publish(HandArray(**things))
        time.sleep(0.3)
        return {(m.id.rpartition("_")[2], m.operation): m for m in ros.heard["/collision_object"]}

    hand = Hand(id=7, range_source=2, position=Point(z=1.0), extent=Vector3(x=0.2))
    box = sent(OK, hands=[hand], intrusions=[Intrusion(range_source=2)])["7", kind.ADD]
    assert (box.pose.position.z, *box.primitives[0].dimensions) == pytest.approx((1, 0.3, 0.1, 0.1))
    assert not sent(DEGRADED)
    assert not sent(OK, intrusions=[Intrusion()])
    assert sent(OK).keys() == {("7", kind.REMOVE), ("0", kind.REMOVE)}


def example(ros, name, is_stopped, is_at, each=lambda: None):
    """It must stop on 0, on silence and on its own end, and follow the scale between those."""
    script = Path(__file__).parents[1] / "examples" / name
    process = ros.spawn([sys.executable, script, "--ros-args", "-r", f"__ns:={ros.namespace}"])
    scales = ros.node.create_publisher(Float64, "speed_scale", 1)

    def until(condition, scale):
        def send():
            if scale is not None:
                scales.publish(Float64(data=scale))
            each()
            time.sleep(0.02)
            return condition()

        ros.wait(send, 30)

    for stop in (0.0, None, math.nan, "end"):
        until(lambda: is_at(0.5), 0.5)
        if stop == "end":
            process.terminate()
        until(is_stopped, 0.5 if stop == "end" else stop)
    assert process.wait(10) == 0


def serve(ros, kind, name, action):
    def answer(request, response):
        action(request)
        response.success = True
        return response

    ros.node.create_service(kind, name, answer)


def test_the_ur_example(ros):
    kind = pytest.importorskip(
        "ur_msgs.srv", reason="ur_msgs is not installed"
    ).SetSpeedSliderFraction
    ur = {"slider": 1.0, "runs": True}
    serve(
        ros,
        kind,
        "io_and_status_controller/set_speed_slider",
        lambda r: ur.update(slider=r.speed_slider_fraction),
    )
    serve(ros, Trigger, "dashboard_client/pause", lambda _: ur.update(runs=False))
    serve(ros, Trigger, "dashboard_client/play", lambda _: ur.update(runs=True))
    example(ros, "ur.py", lambda: not ur["runs"], lambda s: ur == {"slider": s, "runs": True})


def test_the_trajectory_controller_example(ros):
    kind = pytest.importorskip("control_msgs.msg", reason="control_msgs is not installed")
    if not hasattr(kind, "SpeedScalingFactor"):
        pytest.skip("control_msgs has SpeedScalingFactor from Jazzy on")
    factors, topic = [None], "joint_trajectory_controller/speed_scaling_input"
    ros.node.create_subscription(
        kind.SpeedScalingFactor, topic, lambda m: factors.append(m.factor), LATCHED
    )
    example(ros, "trajectory_controller.py", lambda: factors[-1] == 0, lambda s: factors[-1] == s)


def test_the_servo_example(ros):
    servo, command = {}, TwistStamped(twist=Twist(linear=Vector3(x=1.0)))
    serve(ros, SetBool, "servo_node/pause_servo", lambda r: servo.update(paused=r.data))
    ros.node.create_subscription(
        TwistStamped, "servo_node/delta_twist_cmds", lambda m: servo.update(x=m.twist.linear.x), 1
    )
    commands = ros.node.create_publisher(TwistStamped, "delta_twist_cmds", 1)
    states = (
        (lambda: servo == {"paused": True, "x": 0}),
        lambda s: servo == {"paused": False, "x": s},
    )
    example(ros, "servo.py", *states, lambda: commands.publish(command))


def test_the_nav2_example(ros):
    kind = pytest.importorskip("nav2_msgs.msg", reason="nav2_msgs is not installed").SpeedLimit
    base, commands = {}, ros.node.create_publisher(Twist, "cmd_vel_unlimited", 1)
    ros.node.create_subscription(kind, "speed_limit", lambda m: base.update(limit=m.speed_limit), 1)
    ros.node.create_subscription(Twist, "cmd_vel", lambda m: base.update(x=m.linear.x), 1)
    states = (lambda: base == {"limit": 1, "x": 0}), lambda s: base == {"limit": 100 * s, "x": 1}
    example(ros, "nav2.py", *states, lambda: commands.publish(Twist(linear=Vector3(x=1.0))))
