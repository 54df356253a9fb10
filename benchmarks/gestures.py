"""`train-gestures` on NUS-II, its model on the crowd pictures, and gestures in the clips."""

import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
from footage import CLIPS, data_parser, frames, timed

from skin_detection_ros.cli.main import main as command_line
from skin_detection_ros.io.pictures import read_picture
from skin_detection_ros.offline.gesture_examples import find_examples
from skin_detection_ros.offline.gesture_training import NOT_FOUND, format_confusion
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.settings import Settings


def on_nus(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        model = f"{scratch}/nus.npz"
        command_line(["train-gestures", f"{folder}/nus2", "-o", model])
        pipeline = HandPipeline(Settings(gestures=True, gesture_hold=1, gesture_model=model))
    confusion: Counter[tuple[str, str]] = Counter()
    for example in find_examples(folder / "nus2_crowd"):
        pipeline.reset()
        hands = pipeline.process(read_picture(example.picture), 0).hands
        largest = max(hands, key=lambda hand: hand.area, default=None)
        confusion[example.label, largest.gesture if largest else NOT_FOUND] += 1
    print(
        "nus2_crowd, by the largest hand that the pipeline reports",
        format_confusion(confusion),
        sep="\n",
    )


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=("nus", "clips"))
    args = parser.parse_args()
    for clip in CLIPS if args.only != "nus" else ():
        stream = list(frames(args.data, clip, (640, 360)))
        off, on = (timed(HandPipeline(Settings(gestures=g)).process, stream) for g in (False, True))
        held = [set(), *({(hand.id, hand.gesture) for hand in r.hands} for r in on.outputs)]
        starts = Counter(g for a, b in pairwise(held) for _, g in b - a if g != "none")
        print(f"{clip}: {np.median(on.wall) - np.median(off.wall):+.2f} ms, events {dict(starts)}")
    if args.only != "clips":
        on_nus(args.data / "test/gestures")


if __name__ == "__main__":
    main()
