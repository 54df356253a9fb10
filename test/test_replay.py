import json
import shutil

import cv2
import numpy as np
import pytest
from bags import write_cell_bag
from scenes import record, write_set

from skin_detection_ros.cli.main import main
from skin_detection_ros.io.opening import open_source
from skin_detection_ros.simulation.bench import LIGHT, Actor, Bench, Pose


def run(*words):
    return main(list(map(str, words)))


def report(folder):
    return json.loads((folder / "report.json").read_text())


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return write_cell_bag(tmp_path_factory.mktemp("bags") / "<cell>", gap=(1.0, 1.6))


def test_a_bag_gives_its_depth_joints_pose_and_own_rate(bag):
    source = open_source(str(bag))
    frame = next(source.play())
    assert source.rate == pytest.approx(10, rel=0.2)
    assert (frame.depth.max(), sorted(frame.joints)) == (
        pytest.approx(1.3, abs=0.002),
        ["elbow", "shoulder"],
    )
    assert frame.pose_in("base")[:3, 3] == pytest.approx((0.48, 0, 1.3))
    assert frame.pose_in("elsewhere") is None


def test_a_bag_replays_to_its_stops(bag, tmp_path):
    assert run("replay", bag, "-o", tmp_path) == 0
    found, page = report(tmp_path), (tmp_path / "report.html").read_text()
    start, gap, person = found["stops"]
    assert (start["start"], "good frames" in start["cause"]) == (0, True)
    assert (gap["start"], "no frame" in gap["cause"]) == (pytest.approx(1.2), True)
    assert 3 < person["start"] < 4.5 < 5.8 < person["end"] < 7
    assert "m from" in person["cause"]
    assert sum(found["seconds"].values()) == pytest.approx(9, abs=0.1)
    assert found["timeline"][-1]["pace"] == "full speed"
    assert (page.count("data:image/jpeg"), "<cell>" in page, "http" in page) == (3, False, False)


def test_a_video_with_a_parameter_file_and_points(tmp_path, capsys):
    hand = Actor(lambda t: Pose(0, max(0.8 - t, 0)), LIGHT)
    video, file = record(tmp_path / "work.avi", Bench([hand]), 1.5), tmp_path / "p.yaml"
    (tmp_path / "hand_points.csv").write_text("clip,frame,x,y\nwork,18,0.5,0.45\nwork,18,0.1,0.1\n")
    file.write_text(
        "/**: {ros__parameters: {tf_timeout: 1}}\n"
        "/**/hand_segmentation: {ros__parameters: {mask_margin: 2}}"
    )
    assert run("replay", video, "-o", tmp_path / "out", "--params-file", file) == 0
    found = report(tmp_path / "out")
    assert (found["hands"]["marked"], found["hands"]["missed"]) == (2, 1)
    assert found["stops"][-1]["cause"] == "a hand is in view"
    for text, cause in (
        ("hand_node: {ros__parameters: {mask_margin: 2}}", "nothing of ours"),
        ("speed_limiter: {ros__parameters: {timout: 2}}", "'timeout'"),
        ("a: [", "won't load"),
    ):
        file.write_text(text)
        assert run("replay", video, "-o", tmp_path / "out", "--params-file", file) == 2
        assert cause in capsys.readouterr().err


def test_only_our_own_untouched_output_is_overwritten(tmp_path, capsys):
    labelled, out, color = write_set(tmp_path / "set", 1), tmp_path / "out", ("--set", "method=box")
    photos = shutil.copytree(labelled / "images", tmp_path / "photos")
    shutil.make_archive(labelled, "zip", labelled)
    assert (
        run("segment", photos, "-o", out, *color) == run("segment", photos, "-o", out, *color) == 0
    )
    cv2.imwrite(str(out / "masks/0.png"), np.zeros((9, 9), np.uint8))  # someone has corrected it
    for name in ("scores.json", "report.html", "model.npz.png"):
        (tmp_path / name).write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for command in (
        ("segment", photos, "-o", out),
        ("segment", photos, "-o", labelled),
        ("evaluate", labelled, "-o", tmp_path),
        ("replay", photos, "-o", tmp_path),
        ("train", labelled, "-o", tmp_path / "set.zip"),
        ("train", labelled, "-o", tmp_path / "model.npz"),
    ):
        assert run(*command, *color) == 2
        assert "-o" in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_an_hdr_video_has_the_colors_of_a_plain_one(tmp_path):
    import av

    bgr = Bench().view(0).bgr
    tags = {"color_primaries": "bt2020", "color_trc": "arib-std-b67", "colorspace": "bt2020nc"}
    with av.open(str(tmp_path / "hdr.mp4"), "w") as file:
        stream = file.add_stream(
            "libx264", 30, options=tags, pix_fmt="yuv420p10le", width=640, height=480
        )
        file.mux([*stream.encode(av.VideoFrame.from_ndarray(bgr, "bgr24")), *stream.encode()])
    assert cv2.absdiff(next(open_source(str(tmp_path / "hdr.mp4")).play()).bgr, bgr).mean() < 6


def test_a_pq_video_is_tone_mapped(tmp_path):
    import av

    bgr = Bench().view(0).bgr
    to_2020 = np.array(
        [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
    )
    light = (203 / 1e4 * (bgr[..., ::-1] / 255) ** 2.2 @ to_2020.T) ** 0.1593
    signal = ((0.8359 + 18.8516 * light) / (1 + 18.6875 * light)) ** 78.84
    with av.open(str(tmp_path / "pq.mp4"), "w") as file:
        tags = {"color_primaries": "bt2020", "color_trc": "smpte2084", "crf": "10"}
        stream = file.add_stream(
            "libx264", 30, options=tags, pix_fmt="yuv420p10le", width=640, height=480
        )
        frame = av.VideoFrame.from_ndarray(np.uint8(255 * signal + 0.5), "rgb24")
        file.mux([*stream.encode(frame), *stream.encode()])
    assert cv2.absdiff(next(open_source(str(tmp_path / "pq.mp4")).play()).bgr, bgr).mean() < 6
