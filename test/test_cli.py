import json
import os

import cv2
import numpy as np
import pytest
from PIL import Image
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from scenes import iou, one_hand, write_set

from skin_detection_ros.cli.main import main
from skin_detection_ros.io.opening import open_source
from skin_detection_ros.io.pictures import read_mask, write_picture
from skin_detection_ros.offline.scores import score_picture, summarize_sets
from skin_detection_ros.simulation.bench import MEDIUM
from skin_detection_ros.simulation.scenes import working_scene


def run(*words):
    return main([str(word) for word in words])


def records(out):
    return [json.loads(line) for line in (out / "hands.jsonl").read_text().splitlines()]


def test_segment_reads_pictures_as_people_save_them(tmp_path):
    view, folder = one_hand(), tmp_path / "mes photos"
    folder.mkdir()
    rgb, exif = Image.fromarray(view.bgr[..., ::-1]), Image.Exif()
    exif[0x0112] = 6
    rgb.rotate(90, expand=True).save(folder / "téléphone 1.JPG", exif=exif, quality=95)
    rgb.convert("RGBA").save(folder / "alpha.png")
    rgb.save(folder / "twin.png")
    rgb.save(folder / "twin.bmp")
    write_picture(folder / "deep.png", view.bgr.astype(np.uint16) * 257)
    for outliers in ("notes.txt", ".DS_Store", "._alpha.png"):
        (folder / outliers).write_text("stray")
    assert run("segment", folder, "-o", tmp_path / "out") == 0
    names = ["alpha", "deep", "twin.bmp", "twin.png", "téléphone 1"]
    assert [(r["name"], len(r["hands"])) for r in records(tmp_path / "out")] == [
        (n, 1) for n in names
    ]
    for name in names:
        assert iou(read_mask(tmp_path / f"out/masks/{name}.png"), view.labels) > 0.8
        assert (tmp_path / f"out/overlays/{name}.jpg").exists()


def test_one_bad_picture_is_named_and_costs_no_other(tmp_path, capsys):
    write_picture(tmp_path / "in/b.png", one_hand().bgr)
    write_picture(tmp_path / "in/black.png", np.zeros((48, 64, 3), np.uint8))
    (tmp_path / "in/a.jpg").write_bytes(b"")
    (tmp_path / "in/IMG_1.HEIC").write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")
    assert run("segment", tmp_path / "in", "-o", tmp_path / "out") == 2
    complaints = capsys.readouterr().err
    assert all(f"{name}: The image can't be decoded" in complaints for name in ("a.jpg", ".HEIC"))
    assert [record["sight"] for record in records(tmp_path / "out")] == ["OK", "BLIND"]


@pytest.mark.parametrize("given", ["masks", "masks/0.png", "images", "."])
def test_segment_never_overwrites_its_input_or_its_labels(tmp_path, given):
    before = (write_set(tmp_path) / "masks/0.png").read_bytes()
    assert run("segment", tmp_path / given, "-o", tmp_path) == 2
    assert (tmp_path / "masks/0.png").read_bytes() == before


def test_segment_follows_a_video_and_says_when_it_is_cut_off(tmp_path, capsys):
    video, bench = tmp_path / "clip.avi", working_scene()
    writer = cv2.VideoWriter(str(video), cv2.VideoWriter_fourcc(*"MJPG"), 30, (640, 480))
    for index in range(20):
        writer.write(bench.view(index / 30).bgr)
    writer.release()
    assert run("segment", video, "-o", tmp_path / "out") == 0
    assert [[h["id"] for h in r["hands"]] for r in records(tmp_path / "out")] == [[1, 2]] * 20
    os.truncate(video, video.stat().st_size // 2)
    assert run("segment", video, "-o", tmp_path / "cut") == 2
    assert "cut off" in capsys.readouterr().err
    assert 5 < len(records(tmp_path / "cut")) < 15


def test_a_long_video_that_lacks_only_its_end_is_cut_off(tmp_path):
    video, bgr = tmp_path / "clip.avi", cv2.resize(one_hand().bgr, (64, 48))
    writer = cv2.VideoWriter(str(video), cv2.VideoWriter_fourcc(*"MJPG"), 10, (64, 48))
    for _ in range(500):
        writer.write(bgr)
    writer.release()
    stamps = [frame.stamp for frame in open_source(str(video)).play()]
    assert stamps == pytest.approx(np.arange(500) / 10)
    os.truncate(video, int(0.93 * video.stat().st_size))
    assert "cut off" in str([*open_source(str(video)).play()][-1])


def test_a_list_of_names_is_not_played_as_a_video(tmp_path, capsys):
    (tmp_path / "names.txt").write_text("photo.jpg\n" * 900)
    assert run("segment", tmp_path / "names.txt", "-o", tmp_path / "out") == 2
    assert "no image or video" in capsys.readouterr().err


@pytest.mark.parametrize(("method", "sight"), [("color", "DEGRADED"), ("guided", "OK")])
def test_gray_sent_as_rgb_is_not_an_empty_view_to_a_color_method(tmp_path, capsys, method, sight):
    write_picture(tmp_path / "a.jpg", np.dstack([one_hand().bgr[..., 2]] * 3))
    assert run("segment", tmp_path / "a.jpg", "-o", tmp_path, "--set", f"method={method}") == 0
    assert records(tmp_path)[0]["sight"] == sight
    assert ("no color" in capsys.readouterr().err) == (sight != "OK")


def write_bag(path, storage, topics=("/cam/image_raw",)):
    store, bench = get_typestore(Stores.ROS2_HUMBLE), working_scene()
    image = store.types["sensor_msgs/msg/Image"]
    with Writer(path, version=8, storage_plugin=storage) as bag:
        connections = [bag.add_connection(t, image.__msgtype__, typestore=store) for t in topics]
        for index in range(10):
            stamp = store.types["builtin_interfaces/msg/Time"](100, index * 33_000_000)
            header = store.types["std_msgs/msg/Header"](stamp, "cam")
            rgb = bench.view(index / 30).bgr[..., ::-1].ravel()
            raw = store.serialize_cdr(
                image(header, 480, 640, "rgb8", 0, 1920, rgb), image.__msgtype__
            )
            for connection in connections:
                bag.write(connection, 100 * 10**9 + stamp.nanosec, raw)
    return path


@pytest.mark.parametrize("storage", list(StoragePlugin))
def test_segment_reads_bags(tmp_path, storage):
    bag = write_bag(tmp_path / "bag", storage)
    for source in (bag, next(bag.glob("bag*"))):
        assert run("segment", source, "-o", tmp_path / "out") == 0
        found = [(record["stamp"], len(record["hands"])) for record in records(tmp_path / "out")]
        assert found == [(round(100 + 0.033 * n, 6), 2) for n in range(10)]


def test_a_bag_with_two_cameras_needs_a_topic(tmp_path, capsys):
    bag = write_bag(tmp_path / "bag", StoragePlugin.MCAP, ("/a/image", "/b/image"))
    assert run("segment", bag, "-o", tmp_path / "out") == 2
    assert "/a/image, /b/image" in capsys.readouterr().err
    assert run("segment", bag, "-o", tmp_path / "out", "--topic", "b/image") == 0


@pytest.mark.parametrize(
    "method", ["color", "box", "gaussian", "kl_ellipse", "adaboost", "texture_svm"]
)
def test_train_then_evaluate(tmp_path, capsys, method):
    # The shapes know no wood from skin, and the patch methods only look at skin colors.
    color = MEDIUM if method in ("adaboost", "texture_svm") else (190, 90, 200)
    pictures, model = write_set(tmp_path / "set", color=color), tmp_path / "model.npz"
    assert run("train", pictures, "-o", model, "--method", method) == 0
    assert (tmp_path / "model.npz.png").exists() == (method == "color")
    capsys.readouterr()
    chosen = ["--set", f"method={method}", "--set", f"color_model={model}"]
    assert run("evaluate", pictures, "-o", tmp_path / "scores", "--json", *chosen) == 0
    report = json.loads(capsys.readouterr().out)
    assert report == json.loads((tmp_path / "scores/scores.json").read_text())
    assert report["overall"]["iou"] > (0.3 if method == "adaboost" else 0.6)
    assert cv2.imread(str(tmp_path / "scores/worst.png")).any()


def test_scores_follow_their_definitions():
    labels, mask = np.zeros((2, 100, 100), np.uint8)
    labels[:10, :10] = labels[50:60, 50:60] = labels[90, 90] = 255
    labels[10:20, :10] = 128
    mask[:20, :10] = mask[50:54, 50:60] = mask[70:80, :6] = 255
    empty = [
        score_picture(255 * (np.arange(10000) < n).reshape(100, 100), 0 * labels) for n in (10, 11)
    ]
    expected = {
        "iou": 140 / 261,
        "found": 0.5,
        "false_alarms": 0.5,
        "precision": 0.7,
        "recall": 140 / 201,
        "false_rate": (60 / 9699 + 21 / 20000) / 2,
    }
    assert summarize_sets([[score_picture(mask, labels)], empty]) == pytest.approx(expected)


@pytest.mark.parametrize("form", ["0/1", "bits", "palette", "red", "alpha", "16 bits"])
def test_masks_as_people_save_them(tmp_path, form):
    ones = (one_hand().labels > 0).view(np.uint8)
    palette = Image.fromarray(ones).convert("P")
    palette.putpalette([0, 0, 0, 128, 0, 0])
    images = {
        "0/1": Image.fromarray(ones),
        "bits": Image.fromarray(ones > 0),
        "palette": palette,
        "red": Image.fromarray(np.dstack([255 * ones, 0 * ones, 0 * ones])),
        "alpha": Image.fromarray(np.dstack([*[0 * ones + 255] * 3, 255 * ones])),
        "16 bits": Image.fromarray(ones.astype(np.uint16) * 65535),
    }
    images[form].save(tmp_path / "mask.png")
    assert np.array_equal(read_mask(tmp_path / "mask.png"), 255 * ones)


@pytest.mark.parametrize(
    ("name", "hand", "rim", "cause"),
    [
        ("0.png", 1, 255, "both 1 and 255"),
        ("0.jpg", 1, 0, "Use PNG"),
        ("1.bmp", 255, 0, "Remove one"),
    ],
)
def test_an_ambiguous_mask_is_refused(tmp_path, capsys, name, hand, rim, cause):
    labels = read_mask(write_set(tmp_path) / "masks/0.png") // 255 * np.uint8(hand)
    labels[0] = rim
    if name == "0.jpg":
        (tmp_path / "masks/0.png").unlink()
    write_picture(tmp_path / "masks" / name, labels)
    assert run("evaluate", tmp_path, "-o", tmp_path / "out") == 2
    assert cause in capsys.readouterr().err


def test_a_mask_is_turned_as_its_photo_is(tmp_path):
    labels, exif = one_hand().labels, Image.Exif()
    exif[0x0112] = 3
    Image.fromarray(labels[::-1, ::-1]).save(tmp_path / "mask.png", exif=exif)
    assert np.array_equal(read_mask(tmp_path / "mask.png"), 255 * labels)


def test_a_dark_red_jpeg_mask_is_read(tmp_path):
    labels = one_hand().labels
    write_picture(tmp_path / "mask.jpg", labels[..., None] * np.uint8([0, 0, 120]))
    assert iou(read_mask(tmp_path / "mask.jpg"), labels) > 0.9


def test_a_missing_mask_is_named(tmp_path, capsys):
    (write_set(tmp_path) / "masks/2.png").unlink()
    assert run("evaluate", tmp_path, "-o", tmp_path / "out") == 2
    assert "2.png has no mask" in capsys.readouterr().err


def test_models_fills_a_folder_that_serves_as_model_dir(tmp_path):
    assert run("models", "-o", tmp_path / "weights") == 0
    write_picture(tmp_path / "hand.png", one_hand().bgr)
    chosen = f"model_dir={tmp_path / 'weights'}"
    assert run("segment", tmp_path / "hand.png", "-o", tmp_path / "out", "--set", chosen) == 0
    assert len(records(tmp_path / "out")[0]["hands"]) == 1
