from math import sin

import cv2
import numpy as np
import pytest
from scenes import BLACK, BLUE, WHITE, covered, one_hand, play

from skin_detection_ros.cli.main import main
from skin_detection_ros.io.pictures import write_picture
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation.bench import DARK, LIGHT, MEDIUM, Actor, Bench, Pose


def working(color):
    def path(t):
        return Pose(0.22 * sin(1.3 * t), 0.12 + 0.14 * sin(2.1 * t), 0.68, 0.4 * sin(t))

    return Bench([Actor(path, color, sleeve=(60, 110, 70))])


def record(path, bench, seconds=6):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 15, (640, 480))
    for index in range(15 * seconds):
        writer.write(bench.view(index / 15).bgr)
    writer.release()
    return str(path)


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


@pytest.mark.parametrize("color", [BLUE, WHITE, BLACK])
def test_an_enrolled_glove_is_reported_even_when_it_is_no_hands_shape(pipeline, tmp_path, color):
    write_picture(tmp_path / "empty.png", Bench().view(0).bgr)
    options = ["--empty", str(tmp_path / "empty.png"), "-o", str(tmp_path / "cell.npz")]
    assert main(["calibrate", record(tmp_path / "work.avi", working(color)), *options]) == 0
    pipeline.configure(Settings(color_model=tmp_path / "cell.npz"))
    found = [
        covered(result, view) >= 0.5 for view, result in play(pipeline, working(color), 4, start=30)
    ]
    assert np.mean(found) >= 0.95

    pipeline.reset()
    mitten = Actor(lambda t: Pose(0.5 - 0.4 * min(t, 1), 0), color, is_box=True)
    *_, (view, result) = play(pipeline, Bench([mitten]), 3)
    assert (result.mask[view.depth < 0.8] > 0).mean() > 0.5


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
