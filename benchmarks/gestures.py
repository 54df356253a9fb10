"""The default vocabulary on photographs and on the tracking clips, and `train-gestures`."""

import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

from footage import data_parser

from skin_detection_ros.cli.main import main as command_line
from skin_detection_ros.io.listing import pictures_in
from skin_detection_ros.io.pictures import read_picture
from skin_detection_ros.offline.clips import find_clips
from skin_detection_ros.offline.gesture_examples import find_examples
from skin_detection_ros.offline.gesture_training import NOT_FOUND, format_confusion
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.settings import Settings

POSTURES = {"a": "fist", "b": "open_palm", "h": "point", "c": "victory", "d": "none", "i": "none"}


def confusion_of(pipeline: HandPipeline, pictures: list[tuple[Path, str]]) -> Counter:
    """By the largest hand that the pipeline reports."""
    confusion: Counter[tuple[str, str]] = Counter()
    for path, label in pictures:
        pipeline.reset()
        hands = pipeline.process(read_picture(path), 0).hands
        largest = max(hands, key=lambda hand: hand.area, default=None)
        confusion[label, largest.gesture if largest else NOT_FOUND] += 1
    return confusion


def on_nus(data: Path) -> None:
    folder = data / "test/gestures"
    with tempfile.TemporaryDirectory() as scratch:
        model = f"{scratch}/nus.npz"
        command_line(["train-gestures", f"{folder}/nus2", "-o", model])
        pipeline = HandPipeline(Settings(gestures=True, gesture_hold=1, gesture_model=model))
    pictures = [(e.picture, e.label) for e in find_examples(folder / "nus2_crowd")]
    print("nus2_crowd", format_confusion(confusion_of(pipeline, pictures)), sep="\n")


def default_vocabulary(data: Path) -> None:
    """On NUS-II's matching postures, and on the only real thumbs-up signs, which are in hgr."""
    pipeline = HandPipeline(Settings(gestures=True, gesture_hold=1))
    examples = find_examples(data / "test/gestures/nus2_crowd")
    pictures = [(e.picture, POSTURES[e.label]) for e in examples if e.label in POSTURES]
    pictures += [(path, "thumbs_up") for path in pictures_in(data / "test/hands/hgr/images")[8:16]]
    print("the default vocabulary", format_confusion(confusion_of(pipeline, pictures)), sep="\n")


def on_clips(data: Path) -> None:
    pipeline, total = HandPipeline(Settings(gestures=True)), Counter[str]()
    for clip in find_clips(data / "test/tracking"):
        pipeline.reset()
        results = (pipeline.process(frame.bgr, frame.stamp) for frame in clip.frames())
        held = [set(), *({(hand.id, hand.gesture) for hand in r.hands} for r in results)]
        if starts := Counter(g for a, b in pairwise(held) for _, g in b - a if g != "none"):
            print(clip.path.stem, dict(starts))
            total += starts
    print("gestures in the tracking clips:", dict(total))


def main() -> None:
    parts = {"default": default_vocabulary, "clips": on_clips, "nus": on_nus}
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    for name in [args.only] if args.only else parts:
        parts[name](args.data)


if __name__ == "__main__":
    main()
