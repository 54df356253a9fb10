"""What each part of `guided` adds, found by switching it off, and hands found by skin tone."""

from contextlib import ExitStack
from unittest.mock import patch

import cv2
import numpy as np
from footage import data_parser

from skin_detection_ros.detection import search
from skin_detection_ros.io.pictures import HAND
from skin_detection_ros.offline import evaluation
from skin_detection_ros.offline.clips import find_clips
from skin_detection_ros.offline.datasets import find_sets
from skin_detection_ros.offline.evaluation import Scores, Sets
from skin_detection_ros.offline.scores import MIN_SHARE, format_table
from skin_detection_ros.output import hands, masks
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.tracking.tracker import Tracker


def mask_switches(pipeline: HandPipeline) -> dict[str, list]:
    settings = pipeline._models.masks
    no_skin = settings._replace(skin=np.zeros_like(settings.skin))
    return {
        "all parts": [],
        "no mixtures": [patch.object(pipeline._models, "masks", no_skin)],
        "no refinement": [patch.object(masks, "PALETTE_WEIGHT", 0.0)],
        "no skeleton": [patch.object(hands, "with_skeleton", lambda seen, *_: seen)],
    }


TRACKER_SWITCHES = {
    "no carrying by color": [patch.object(Tracker, "_carry", lambda *_: None)],
    "no proposals by color": [patch.object(search, "color_proposals", lambda *_: [])],
}


def by_tone(sets: Sets, scores: Scores) -> dict[str, float]:
    """Hands are ranked within their set by their median luma, which light affects too."""
    thirds: dict[str, list[bool]] = {"darkest": [], "lightest": []}
    for root, examples in sets.items():
        hands = []
        for example, score in zip(examples, scores[root], strict=True):
            bgr, labels = example.read()
            count, regions = cv2.connectedComponents((labels == HAND).view(np.uint8))
            masks = [m for n in range(1, count) if (m := regions == n).mean() >= MIN_SHARE]
            gray = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
            hands += zip((np.median(gray[mask]) for mask in masks), score.found, strict=True)
        found = [is_found for _, is_found in sorted(hands, key=lambda hand: hand[0])]
        thirds["darkest"] += found[: len(found) // 3]
        thirds["lightest"] += found[len(found) - len(found) // 3 :]
    return {name: round(float(np.mean(found)), 3) for name, found in thirds.items()}


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    pipeline, rows = HandPipeline(), {}
    sets, clips = find_sets([data / "test/hands"]), find_clips(data / "test/tracking")
    sets = {root: examples for root, examples in sets.items() if "empty" not in root.name}
    for name, patches in {**mask_switches(pipeline), **TRACKER_SWITCHES}.items():
        with ExitStack() as stack:
            for one in patches:
                stack.enter_context(one)
            if name in TRACKER_SWITCHES:
                on_clips, _ = evaluation.evaluate_clips(clips, evaluation.player_of(pipeline))
                print(format_table(on_clips, name), flush=True)
                continue
            scores = evaluation.evaluate(sets, evaluation.masker_of(pipeline))
            rows[name] = evaluation.summarize(scores)["overall"]
        if not patches:
            print("hands found by tone:", by_tone(sets, scores), flush=True)
    print(format_table(rows, "test/hands"))


if __name__ == "__main__":
    main()
