import json

import cv2
import numpy as np
import pytest
from scenes import record, still

from skin_detection_ros.cli.main import main
from skin_detection_ros.io.pictures import write_picture
from skin_detection_ros.offline.boxes import score_boxes, summarize_boxes
from skin_detection_ros.offline.clips import Clip, find_clips, score_clip, summarize_clips
from skin_detection_ros.offline.scores import Report
from skin_detection_ros.result import Roi
from skin_detection_ros.simulation.bench import Bench


def report(*rois):
    mask = np.zeros((100, 200), np.uint8)
    for roi in rois:
        mask[roi.window] = 255
    return Report(np.zeros((100, 200, 3), np.uint8), mask, list(rois))


def test_clip_scores_follow_their_definitions(tmp_path):
    left, right = Roi(10, 10, 40, 40), Roi(100, 10, 40, 40)
    points = {
        0: [(51 / 200, 0.3)],  # within 1% of the width
        1: [(53 / 200, 0.3)],  # missed, yet within the grown ROI
        2: [(0.1, 0.2), (0.15, 0.2)],  # two points claim one ROI, and the other is false
        3: [],
    }
    reports = [report(left), report(left), report(left, right), report(right), report(), report()]
    score = score_clip(Clip(tmp_path / "clip.mp4", points), reports)
    expected = {"missed": 1 / 4, "false_a_frame": 2 / 4, "frames_with_a_hand": 4 / 6}
    assert (summarize_clips([score]), len(score.tiles)) == (expected, 3)


def test_box_scores_follow_their_definitions(tmp_path):
    boxes = np.array([(0, 0, 0.2, 0.4), (0.5, 0, 0.7, 0.4), (0.9, 0.9, 0.93, 0.96)])
    rois = Roi(0, 0, 20, 21), Roi(100, 0, 19, 20), Roi(180, 90, 6, 6)
    score = score_boxes(tmp_path / "images/a.png", boxes, report(*rois))
    assert summarize_boxes([score]) == {"found": 0.5, "false_a_picture": 1.0}


def test_evaluate_scores_and_draws_clips_and_boxes(tmp_path, capsys):
    bench = Bench([still()])
    for name, scene in (("working", bench), ("empty", Bench())):
        (tmp_path / "data/clips" / name).mkdir(parents=True)
        record(tmp_path / "data/clips" / name / f"{name} 1.avi", scene, 0.4)
    rows = "clip,frame,x,y\nworking 1,2,0.5,0.5\nworking 1,2,0.1,0.1\nworking 1.avi,4,,\n"
    (tmp_path / "data/clips/hand_points.csv").write_text(rows)
    write_picture(tmp_path / "data/gloves/images/a.png", bench.view(0).bgr)
    (tmp_path / "data/gloves/boxes.csv").write_text("image,x0,y0,x1,y1\na.png,0.4,0.25,0.6,0.6\n")
    assert main(["evaluate", str(tmp_path / "data"), "-o", str(tmp_path / "out"), "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert scores["clips"]["working"] == {
        "missed": 0.5,
        "false_a_frame": 0.5,
        "frames_with_a_hand": 1,
    }
    assert scores["clips"]["empty"] == {
        "missed": None,
        "false_a_frame": None,
        "frames_with_a_hand": 0,
    }
    assert scores["boxes"]["gloves"] == {"found": 1, "false_a_picture": 0}
    assert cv2.imread(str(tmp_path / "out/clips.png")).any()
    assert [clip.path.name for clip in find_clips(tmp_path / "data/clips/empty")] == ["empty 1.avi"]


def test_points_as_a_spreadsheet_saves_them(tmp_path):
    (tmp_path / "a.mp4").touch()
    text = "My points\r\n X; Y;Frame;Clip\r\n0,25;0,5;3;a\r\n;;;\r\n"
    (tmp_path / "hand_points.csv").write_bytes(text.encode("utf-8-sig"))
    assert [clip.points for clip in find_clips(tmp_path)] == [{3: [(0.25, 0.5)]}]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b,1,0.5,0.5", "line 2: 'b' does not name one video"),
        ("a,1,320,240", "x is '320'. Give a fraction"),
        ("a,1.5,0.5,0.5", "not a whole number"),
        ("a,1,0,5,0,5", "more cells than the header"),
        ("a,1,0.5", "y is ''"),
        ("a,3,0.5,0.5", "marks frame 3"),
    ],
)
def test_bad_points_are_refused_by_line(tmp_path, capsys, row, cause):
    record(tmp_path / "a.avi", Bench(), 0.2)
    (tmp_path / "hand_points.csv").write_text(f"clip,frame,x,y\n{row}\n")
    assert (
        main(["evaluate", str(tmp_path), "-o", str(tmp_path / "out"), "--set", "method=box"]) == 2
    )
    assert cause in capsys.readouterr().err
