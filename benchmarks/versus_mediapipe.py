"""Accuracy and speed beside MediaPipe, in one run, scored as `skin-detection evaluate` scores."""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from footage import Run, data_parser, timed, video_frames
from peers import RULES, drawn, mediapipe

from skin_detection_ros.io.pictures import read_picture, write_picture
from skin_detection_ros.offline import evaluation
from skin_detection_ros.offline.boxes import score_boxes, summarize_boxes
from skin_detection_ros.offline.clips import Clip, find_clips, score_clip, summarize_clips
from skin_detection_ros.offline.datasets import find_labelled, find_sets
from skin_detection_ros.offline.scores import Report, format_table
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.result import Roi
from skin_detection_ros.settings import Settings

PEER, OURS = "MediaPipe lite", "guided"


def boxed(bgr: np.ndarray, hands: list) -> Report:
    """Each hand's landmarks as a filled box."""
    rois, mask = [Roi.around(np.array(p), bgr.shape) for p in hands], np.zeros_like(bgr[..., 0])
    for roi in rois:
        mask[roi.window] = 255
    return Report(bgr, mask, rois)


def times(runs: list[Run]) -> dict[str, float | None]:
    cpu = np.concatenate([run.cpu[1:] for run in runs])
    first = [run.wall[0] for run in runs]
    return {
        "CPU ms": cpu.mean(),
        "median ms": np.median(np.concatenate([run.wall[1:] for run in runs])),
        "99% ms": np.percentile(np.concatenate([run.wall[1:] for run in runs]), 99),
        "first ms": np.median(first),
        "worst first ms": max(first),
    }


def show_times(runs: dict[str, list[Run]], title: str) -> None:
    rows = {name: times(own) for name, own in runs.items()}
    rows["ratio"] = {key: rows[PEER][key] / rows[OURS][key] for key in rows[OURS]}
    print(format_table(rows, title), "\n")


def on_clips(data: Path, pipeline: HandPipeline, output: Path | None) -> None:
    clips = find_clips(data / "test/tracking")
    runs: dict[str, list[Run]] = {PEER: [], OURS: []}
    scores: dict[str, list] = {PEER: [], OURS: []}

    def reports(clip: Clip) -> Iterator[tuple[str, Run, Iterator[Report]]]:
        stream, peer = list(video_frames(clip.path)), mediapipe(full=False, video=clip.path)
        pictures = [bgr for bgr, _ in stream]
        yield PEER, peer, map(boxed, pictures, peer.outputs)
        pipeline.reset()
        ours = timed(pipeline.process, stream)
        yield OURS, ours, map(evaluation.report_of, pictures, ours.outputs)

    for clip in clips:
        for name, run, each in reports(clip):
            scores[name].append((clip.path.parent, score_clip(clip, each)))
            runs[name].append(run._replace(outputs=[]))
    for name, own in scores.items():
        rows, sheet = evaluation.by_folder(own, summarize_clips)
        print(format_table(rows, name), "\n")
        if output and name == OURS:
            write_picture(output / "clips.png", sheet)
    kinds = [list(group) for _, group in itertools.groupby(scores[OURS], lambda pair: pair[0])]
    for half, start in (("tuning half", 1), ("other half", 0)):  # every other clip of each folder
        own = [pair for kind in kinds for pair in kind[start::2]]
        print(format_table(evaluation.by_folder(own, summarize_clips)[0], half), "\n")
    show_times(runs, "all clips")
    cups = [clip.path.stem for clip in clips].index("cups")
    show_times({name: [own[cups]] for name, own in runs.items()}, "cups")


def on_an_empty_scene(data: Path, pipeline: HandPipeline, scratch: Path) -> None:
    bgr, rng = (
        read_picture(data / "test/hands/empty_bench/images/003.jpg"),
        np.random.default_rng(0),
    )
    writer = cv2.VideoWriter(str(scratch), cv2.VideoWriter_fourcc(*"MJPG"), 30, bgr.shape[1::-1])
    for _ in range(600):
        writer.write(cv2.add(bgr, rng.integers(0, 5, bgr.shape, np.uint8)))
    writer.release()
    pipeline.reset()
    ours = timed(pipeline.process, video_frames(scratch))
    show_times({PEER: [mediapipe(full=False, video=scratch)], OURS: [ours]}, "an empty scene")


def on_boxes(data: Path, pipeline: HandPipeline) -> None:
    boxes = find_labelled([data / "test/boxes"])[2]
    outputs = iter(mediapipe(full=False, pictures=list(boxes)).outputs)
    finders = {PEER: lambda bgr: boxed(bgr, next(outputs)), OURS: evaluation.finder_of(pipeline)}
    for name, find in finders.items():
        scores = [  # gloves_* are pooled, as are dark_*
            (Path(path.parents[1].name.partition("_")[0]), score_boxes(path, own, find(bgr)))
            for path, own in boxes.items()
            for bgr in [read_picture(path)]
        ]
        print(format_table(evaluation.by_folder(scores, summarize_boxes)[0], name), "\n")


def on_masks(data: Path, pipeline: HandPipeline) -> None:
    sets = find_sets([data / "test/hands"])
    paths = [example.picture for examples in sets.values() for example in examples]
    maskers, waits = dict(RULES), []
    for name, full in ((PEER, False), ("MediaPipe full", True)):
        outputs = iter(mediapipe(full=full, pictures=paths).outputs)
        maskers[name] = lambda bgr, outputs=outputs: drawn(next(outputs), bgr.shape)

    def ours(bgr: np.ndarray) -> np.ndarray:
        run = timed(lambda bgr, _: evaluation.masker_of(pipeline)(bgr), [(bgr, 0)])
        waits.extend(run.wall)
        return run.outputs[0]

    maskers |= {"color": evaluation.still_masker(Settings("color")), OURS: ours}
    rows = {n: evaluation.summarize(evaluation.evaluate(sets, m)) for n, m in maskers.items()}
    print(format_table({name: row["overall"] for name, row in rows.items()}, "test/hands"), "\n")
    for name in (PEER, OURS):
        print(format_table(rows[name], name), "\n")
    print(
        "ms a still: median {:.0f}, 99% {:.0f}, worst {:.0f}".format(
            *np.percentile(waits, [50, 99, 100])
        )
    )


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=("stills", "clips"))
    parser.add_argument("-o", "--output", type=Path, help="a folder for a sheet of the mistakes")
    args = parser.parse_args()
    pipeline = HandPipeline()
    pipeline.warm_up()
    if args.only != "stills":
        on_clips(args.data, pipeline, args.output)
        with tempfile.TemporaryDirectory() as scratch:
            on_an_empty_scene(args.data, pipeline, Path(scratch, "empty.avi"))
    if args.only != "clips":
        on_boxes(args.data, pipeline)
        on_masks(args.data, pipeline)


if __name__ == "__main__":
    main()
