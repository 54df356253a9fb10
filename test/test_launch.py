import shutil
import signal
import subprocess
from pathlib import Path

import cv2
import pytest
from scenes import one_hand

ROOT = Path(__file__).parents[1]
needs_launch = pytest.mark.skipif(not shutil.which("ros2"), reason="ros2 launch is not installed")


@pytest.fixture
def launch(ros):
    pytest.importorskip("launch_ros")
    started = []

    def start(*arguments, file="hand.launch.py"):
        started.append(ros.spawn(["ros2", "launch", "skin_detection_ros", file, *arguments]))
        return started[-1]

    yield start
    for process in started:
        process.send_signal(signal.SIGINT)
        process.wait(30)


@needs_launch
def test_a_still_picture_is_not_frozen_and_the_params_file_counts(ros, launch, tmp_path):
    cv2.imwrite(str(tmp_path / "a hand.png"), one_hand().bgr)
    example = (ROOT / "config/hand.yaml").read_text()
    (tmp_path / "p.yaml").write_text(example.replace("1.9", "3"), newline="\r\n")
    launch(
        f"source:={tmp_path}/a hand.png",
        f"params_file:={tmp_path}/p.yaml",
        f"namespace:={ros.namespace}",
    )
    assert len(ros.next("hand/roi", timeout=120).hands) == 1
    assert (ros.get("confirm_threshold"), ros.get("freeze_timeout")) == (3, 0)


@needs_launch
def test_image_topic_starts_no_camera(ros, launch):
    launch("image_topic:=driver/image", f"namespace:={ros.namespace}")
    ros.start_camera(topic="driver/image")
    assert ros.next("hand/roi", timeout=120).header.frame_id == "test_camera"
    assert "camera_node" not in ros.log


@needs_launch
def test_no_camera_ends_the_launch_with_an_error(ros, launch):
    assert launch("source:=63", f"namespace:={ros.namespace}").wait(60) == 1
    assert "source:=simulated" in ros.log


@needs_launch
@pytest.mark.parametrize(
    ("argument", "cause"),
    [("sorce:=simulated", "nearest is 'source'"), ("method:=box", "params_file")],
)
def test_an_unknown_argument_is_named(ros, launch, argument, cause):
    launch(argument, "image_topic:=driver/image", f"namespace:={ros.namespace}")
    ros.wait(lambda: cause in ros.log, timeout=60)


@needs_launch
def test_two_cameras(ros, launch):
    from skin_detection_ros.msg import HandArray

    launch(
        "left_source:=simulated", "right_image_topic:=/driver/image", file="two_cameras.launch.py"
    )
    ros.start_camera(topic="/driver/image")
    for side, count in (("left", 2), ("right", 1)):
        ros.listen(HandArray, f"/{side}/hand/roi")
        assert len(ros.next(f"/{side}/hand/roi", timeout=120).hands) == count


def test_the_demo_prints_hands_saves_an_overlay_and_ends(ros, tmp_path):
    command = [ROOT / "scripts/demo", "--seconds", "6", "-o", tmp_path / "demo.png"]
    printed = subprocess.run(
        command, capture_output=True, text=True, timeout=300, check=True
    ).stdout
    assert "1 hands; hand 1" in printed
    assert "the robot is stopped" in printed
    assert cv2.imread(str(tmp_path / "demo.png")).shape == (480, 640, 3)
