import re
from math import sin
from pathlib import Path

import numpy as np
import pytest
from scenes import BLUE, WHITE, covered, one_hand, play, record

from skin_detection_ros.cli.main import main
from skin_detection_ros.io.pictures import write_picture
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation.bench import DARK, LIGHT, MEDIUM, Actor, Bench, Pose


def working(color, reach=0.22):
    def path(t):
        return Pose(reach * sin(1.3 * t), 0.12 + 0.14 * sin(2.1 * t), 0.68, 0.4 * sin(t))

    return Bench([Actor(path, color, sleeve=(60, 110, 70))])


def test_calibration_drops_the_wood_and_hides_no_other_person(pipeline, tmp_path, capsys):
    model = tmp_path / "cell.npz"
    assert main(["calibrate", record(tmp_path / "work.avi", working(LIGHT)), "-o", str(model)]) == 0
    assert "after" in capsys.readouterr().out
    view, extra = working(LIGHT).view(20), []
    for name in ("", model):
        pipeline.configure(Settings("color", color_model=name))
        result = pipeline.process(view.bgr, 0)
        extra.append(np.count_nonzero(result.mask[view.depth == view.depth.max()]))
    assert covered(result, view) > 0.9
    assert extra[1] <= extra[0] / 2
    for method, color in (("color", DARK), ("guided", DARK), ("guided", MEDIUM)):
        pipeline.configure(Settings(method, color_model=model))
        pipeline.reset()
        other = one_hand(color=color)
        assert covered(pipeline.process(other.bgr, 0), other) > 0.8


def bin_of(color):
    """It reaches in over the image's edge, as a robot does."""
    return Actor(lambda t: Pose(0.3 + 0.06 * sin(1.7 * t), 0.15 * sin(t), 0.6), color, is_box=True)


@pytest.mark.parametrize("color", [BLUE, WHITE])
def test_a_glove_is_enrolled_and_a_robot_of_its_color_is_not(pipeline, tmp_path, capsys, color):
    robot = Bench([bin_of(color)])
    work = Bench([*working(color, reach=0.1).actors, *robot.actors])
    options = [
        "--empty",
        record(tmp_path / "empty.avi", robot, 2),
        "-o",
        str(tmp_path / "cell.npz"),
    ]
    assert main(["calibrate", record(tmp_path / "work.avi", work), *options]) == 0
    assert re.search(r"false hands in --empty\n.*\nafter .* 0.000\n", capsys.readouterr().out)
    pipeline.configure(Settings(color_model=tmp_path / "cell.npz"))
    results = list(play(pipeline, work, 3, start=30))
    assert np.mean([covered(result, view) >= 0.5 for view, result in results]) >= 0.95
    pipeline.reset()
    assert not any(result.hands for _, result in play(pipeline, robot, 3, start=30))
    pipeline.reset()
    other = one_hand(color=MEDIUM)
    assert covered(pipeline.process(other.bgr, 0), other) > 0.8


def test_a_file_that_enrolled_a_color_alone_makes_no_hand_of_a_bin(pipeline):
    pipeline.configure(
        Settings(color_model=Path(__file__).with_name("stored") / "blue_glove_v1.npz")
    )
    assert not any(result.hands for _, result in play(pipeline, Bench([bin_of(BLUE)]), 4))
    pipeline.reset()
    assert all(result.hands for _, result in play(pipeline, working(BLUE), 2))


@pytest.mark.parametrize(
    ("bench", "empty", "cause"),
    [
        (Bench(), None, "clear hand"),
        (working(BLUE), np.full((480, 640, 3), 90), "camera or the light"),
    ],
)
def test_footage_that_cannot_work_is_refused(tmp_path, capsys, bench, empty, cause):
    words = ["calibrate", record(tmp_path / "work.avi", bench, 3), "-o", str(tmp_path / "cell.npz")]
    if empty is not None:
        noise = np.random.default_rng(0).integers(0, 150, empty.shape)
        write_picture(tmp_path / "empty.png", (empty + noise).astype(np.uint8))
        words += ["--empty", str(tmp_path / "empty.png")]
    assert main(words) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "cell.npz").exists()
