"""What each part of `guided` adds, found by switching it off, and hands found by skin tone."""

from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from footage import MARKED_CLIPS, data_parser, frames, missed

from skin_detection_ros.color.table import BINS
from skin_detection_ros.detection import attention
from skin_detection_ros.detection.detector import Detector, rough_outline
from skin_detection_ros.io.listing import pictures_in
from skin_detection_ros.io.pictures import HAND, read_picture, write_picture
from skin_detection_ros.methods import schedule
from skin_detection_ros.offline.datasets import find_sets
from skin_detection_ros.offline.evaluation import Scores, Sets, evaluate, summarize
from skin_detection_ros.offline.scores import LEAST_SHARE, format_table
from skin_detection_ros.output.overlay import draw_overlay
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.tracking.memory import Memory
from skin_detection_ros.tracking.track import Track


def switches(pipeline: HandPipeline) -> dict[str, list]:
    def only_the_verified(memory: Memory, now: float, release_time: float) -> None:
        memory.tracks = [t for t in memory.tracks if t.landmarks is not None and not t.failures]

    def whole_views(shape: tuple) -> list:
        return attention.first_views(shape)[:8]

    def skeleton_alone(detector: object, *args: object) -> object:
        found = weigh(detector, *args)
        return found and found._replace(
            outline=rough_outline(found.crop.to_sample(found.points, 64))
        )

    weigh = Detector._weigh
    return {
        "all parts": [],
        "no mixture": [patch.object(pipeline._parts, "skin", np.zeros(BINS, np.float32))],
        "no refinement": [patch.object(Track, "color_weight", 0.0)],
        "no outline network": [patch.object(Detector, "_weigh", skeleton_alone)],
        "no zooming": [
            patch.multiple(schedule, first_views=whole_views, ZOOMED_SKIN=0, ZOOMED_VIVID=0),
            patch.object(attention.Attention, "spots", lambda *_, **__: iter(())),
        ],
        "no tinting": [
            patch(
                "skin_detection_ros.detection.networks._sample", lambda b, c, s, _: c.sample(b, s)
            )
        ],
        "no memory": [patch.object(Memory, "release", only_the_verified)],
    }


def by_tone(sets: Sets, scores: Scores) -> dict[str, float]:
    """Hands are ranked within their set by their median luma, which light affects too."""
    thirds: dict[str, list[bool]] = {"darkest": [], "lightest": []}
    for root, examples in sets.items():
        hands = []
        for example, score in zip(examples, scores[root], strict=True):
            bgr, labels = example.read()
            count, regions = cv2.connectedComponents((labels == HAND).view(np.uint8))
            masks = [m for n in range(1, count) if (m := regions == n).mean() >= LEAST_SHARE]
            gray = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
            hands += zip((np.median(gray[mask]) for mask in masks), score.found, strict=True)
        found = [is_found for _, is_found in sorted(hands, key=lambda hand: hand[0])]
        thirds["darkest"] += found[: len(found) // 3]
        thirds["lightest"] += found[len(found) - len(found) // 3 :]
    return {name: round(float(np.mean(found)), 3) for name, found in thirds.items()}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--parts", nargs="+", help="only these rows")
    parser.add_argument("--gloves", type=Path, help="a folder for overlays of test/gloves")
    args = parser.parse_args()
    pipeline, sets = HandPipeline(), find_sets([args.data / "test/hands"])

    def masker(bgr: np.ndarray) -> np.ndarray:
        pipeline.reset()
        return pipeline.process(bgr, 0).mask

    rows = {}
    for name, patches in switches(pipeline).items():
        if args.parts and name not in args.parts:
            continue
        with ExitStack() as stack:
            for one in patches:
                stack.enter_context(one)
            rows[name] = dict.fromkeys(("iou", "found", "false_alarms"))
            if name != "no memory":  # which a still picture does not have
                scores = evaluate(sets, masker)
                overall = summarize(scores)["overall"]
                rows[name] = {key: overall[key] for key in rows[name]}
            rows[name]["clips missed"] = 0
            for clip in MARKED_CLIPS:
                pipeline.reset()
                masks = [
                    pipeline.process(*frame).mask for frame in frames(args.data, clip, (640, 360))
                ]
                rows[name]["clips missed"] += missed(args.data, clip, masks)
        if not patches:
            print("hands found by tone:", by_tone(sets, scores), flush=True)
    print(format_table(rows, "guided"))
    for path in pictures_in(args.data / "test/gloves") if args.gloves else ():
        pipeline.reset()
        result = pipeline.process(bgr := read_picture(path), 0)
        write_picture(args.gloves / path.name, draw_overlay(bgr, result, pipeline.settings))


if __name__ == "__main__":
    main()
