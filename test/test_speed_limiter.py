import math
import time

import pytest

pytest.importorskip("skin_detection_ros.msg", reason="run through scripts/test")

from geometry_msgs.msg import Point, Vector3
from skin_detection_ros.msg import Hand, HandArray, HandStatus, Intrusion
from std_srvs.srv import Trigger


def hand(z=0.45, speed=0.0, extent=0.0, source=Hand.RANGE_MEASURED, gesture="none"):
    motion = {"position": Point(z=z), "velocity": Vector3(z=speed), "extent": Vector3(x=extent)}
    return Hand(
        range_source=source,
        range_uncertainty=0.09 * (source == Hand.RANGE_ESTIMATED),
        gesture=gesture,
        **motion,
    )


def test_the_limiter(ros):
    statuses = ros.node.create_publisher(HandStatus, "hand/status", 1)
    rois = ros.node.create_publisher(HandArray, "hand/roi", 1)
    ros.start("speed_limiter", robot_position=[0, 0, 0], stop_distance=0, slow_distance=1)
    assert ros.next("speed_scale", timeout=60).data == 0
    ros.wait(lambda: statuses.get_subscription_count() == rois.get_subscription_count() == 2)

    def scale(*hands, state=HandStatus.OK, motion=False, silent=None, intrusions=()):
        for _ in range(10):
            message = HandArray(hands=hands, unexplained_motion=motion, intrusions=intrusions)
            for publisher, sent in ((statuses, HandStatus(state=state)), (rois, message)):
                if publisher is not silent:
                    publisher.publish(sent)
            time.sleep(0.04)
        return round(ros.heard["speed_scale"][-1].data, 3)

    assert scale() == 1
    assert scale(hand(0.9), hand()) == scale(hand(speed=1.0)) == 0.45
    assert scale(hand(speed=-1.0)) == 0.15
    assert scale(hand(extent=0.2)) == 0.35
    assert scale(hand(source=Hand.RANGE_ESTIMATED)) == 0.36
    assert scale(motion=True) == 0.25
    head = Intrusion(range_source=Hand.RANGE_MEASURED, position=Point(z=0.7), range_uncertainty=0.1)
    assert scale(motion=True, intrusions=[head]) == 0.6
    assert scale(motion=True, intrusions=[head, Intrusion()]) == 0.25
    assert scale(hand(source=Hand.RANGE_UNKNOWN)) == scale(hand(0.9), hand(math.nan)) == 0
    assert scale(state=HandStatus.DEGRADED) == scale(silent=statuses) == scale(silent=rois) == 0
    assert scale(hand(gesture="open_palm")) == scale() == 0
    assert scale(hand(gesture="thumbs_up"), state=HandStatus.BLIND) == scale() == 0
    assert scale(hand(gesture="thumbs_up")) == 0.45
    assert scale() == 1
    scale(hand(gesture="open_palm"))
    assert not ros.call(Trigger, "resume", node="speed_limiter").success
    assert scale() == 0
    assert ros.call(Trigger, "resume", node="speed_limiter").success
    assert scale() == 1


@pytest.mark.parametrize(
    "bad", [{"robot_position": [1, 2]}, {"human_speed": -1}, {"cameras": "a b"}]
)
def test_a_bad_parameter_is_refused(ros, bad):
    assert ros.start("speed_limiter", **bad).wait(60) == 1
    assert f"{next(iter(bad))} is not valid" in ros.log
    assert "Traceback" not in ros.log
