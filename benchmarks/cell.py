"""Intrusions and the robot: what they cover on real clips, their false alarms, and their cost."""

import csv
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from footage import data_parser

from skin_detection_ros.geometry.camera import Camera
from skin_detection_ros.io.pictures import read_picture
from skin_detection_ros.methods.surroundings import Surroundings
from skin_detection_ros.offline.clips import find_clips, score_clip
from skin_detection_ros.offline.scores import Report, format_table
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.result import Status
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation.bench import Bench
from skin_detection_ros.simulation.nuisances import Nuisances
from skin_detection_ros.simulation.scenes import working_scene

# The index says so, or features that are matched from frame to frame show it.
MOVING = {"bottle_to_box", "dexwild_51", "glove_drill", "juggle_two_people", "octo_coffee"}
MOVING |= {"oil_two_people", "opentouch_shop", "ph2d_pour", "ph2d_straw", "rcs_so101_teleop"}
TOOL = "link_7 0 0 0.03 0 0 0.12 0.06"


def on_clips(data: Path, pipeline: HandPipeline) -> None:
    total = Counter[str]()
    for clip in find_clips(data / "test/tracking"):
        pipeline.reset()
        results = [(frame.bgr, pipeline.process(frame.bgr, frame.stamp)) for frame in clip.frames()]
        is_ok = [result.sight.state == Status.OK for _, result in results]
        seen = clip._replace(points={n: points for n, points in clip.points.items() if is_ok[n]})
        total += score_clip(
            seen, (Report(b, r.mask | r.intrusion_mask, []) for b, r in results)
        ).counts
        kind = "moving" if clip.path.stem in MOVING else "fixed"
        total.update({kind: len(is_ok), f"{kind} OK": sum(is_ok)})
    print(f"in neither mask while OK: {total['missed']} of {total['marked']} marked hands")
    for kind in ("fixed", "moving"):
        print(f"{kind} cameras are OK in {total[f'{kind} OK'] / total[kind]:.1%} of the frames")


def on_an_empty_cell(data: Path, pipeline: HandPipeline, rate: int = 10) -> None:
    real = cv2.resize(read_picture(data / "test/hands/empty_bench/images/003.jpg"), (640, 480))
    for name, table in (("the drawn bench", Bench().view(0).bgr), ("a photographed one", real)):
        pipeline.reset()
        spoil = Nuisances(table.shape, seed=7)
        results = (pipeline.process(spoil(table, n / rate), n / rate) for n in range(600 * rate))
        alarms = [
            (bool(r.intrusions or r.sight.state != Status.OK), bool(r.hands)) for r in results
        ]
        print(
            "ten minutes of {}: an alarm in {:.2%} of the frames, a hand in {:.2%}".format(
                name, *np.mean(alarms, axis=0)
            )
        )


def cost(pipeline: HandPipeline, frames: list[tuple]) -> float:
    """The median ms of all that follows the search for hands, with the masks."""
    observe, spent = Surroundings.observe, []

    def timed(*arguments: object) -> object:
        start = time.perf_counter()
        around = observe(*arguments)
        spent.append(time.perf_counter() - start)
        return around

    pipeline.reset()
    Surroundings.observe = timed
    for index, (bgr, *rest) in enumerate(frames):
        result = pipeline.process(bgr, index / 30, *rest)
        start = time.perf_counter()
        _ = result.intrusion_mask, result.robot_mask
        spent[-1] += time.perf_counter() - start
    Surroundings.observe = observe
    return 1000 * float(np.median(spent))


def costs(data: Path, pipeline: HandPipeline) -> None:
    rows, folder = {}, data / "test/robot_rgbd"
    joints = {k: float(v) for k, v in next(csv.DictReader((folder / "joints.csv").open())).items()}
    robot = HandPipeline(Settings(robot_description=folder / "robot.urdf", robot_tool=TOOL))
    for size in ((640, 480), (1920, 1080)):
        bench = working_scene(size)
        views = [Bench([], size).view(0), *(bench.view(n / 30) for n in range(90))]
        colors = [(view.bgr, None, bench.camera) for view in views]
        without = cost(HandPipeline(Settings(fixed_camera=False)), colors)
        row = rows["{}x{}".format(*size)] = {
            "intrusions add": cost(pipeline, colors) - without,
            "with depth": cost(pipeline, [(*view[:2], bench.camera) for view in views]) - without,
        }
        scale = np.divide([*size, 1], (960, 540, 1))[:, None]
        camera = Camera(*size, scale * np.loadtxt(folder / "cam_K.txt"))
        bgr = cv2.resize(read_picture(folder / "images/0.jpg"), size)
        depth = cv2.resize(
            cv2.imread(str(folder / "depth/0.png"), -1), size, interpolation=0
        ) / np.float32(1000)
        frames = [
            (bgr.copy(), depth.copy(), camera, joints, np.loadtxt(folder / "camera_pose.txt"))
            for _ in range(2)
        ]
        for picture, value in zip(frames[1], ((200, 60, 30), 1.2), strict=False):  # someone
            picture[size[1] // 2 :, size[0] // 5 : size[0] // 3] = value
        frames += 60 * frames[1:]
        row["the robot adds"] = cost(robot, frames) - cost(pipeline, frames)
    print(format_table(rows, "ms a frame"))


def main() -> None:
    parts = {"clips": on_clips, "empty": on_an_empty_cell, "costs": costs}
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=parts)
    args, pipeline = parser.parse_args(), HandPipeline()
    pipeline.warm_up()
    for name in [args.only] if args.only else parts:
        parts[name](args.data, pipeline)


if __name__ == "__main__":
    main()
