"""Reproduce the default vocabulary, and test it: `python training/fit_gestures.py DATA/train`."""

import argparse
import zlib
from collections import Counter
from pathlib import Path

import numpy as np

from skin_detection_ros.gesture.model import GestureModel
from skin_detection_ros.gesture.pose import is_thumbs_up
from skin_detection_ros.io.archive import SHIPPED, write_archive
from skin_detection_ros.offline.gesture_examples import Example, find_examples
from skin_detection_ros.offline.gesture_training import (
    NOT_FOUND,
    Described,
    describe_examples,
    fit_gestures,
    format_confusion,
)

CLASSES = {
    "counting": {
        "five": "open_palm",
        "one": "point",
        "two": "victory",
        "three": "none",
        "four": "none",
    },
    "digits": {"5": "open_palm", "1": "point", "2": "victory", **dict.fromkeys("0346789", "none")},
    "rendered": {"paper": "open_palm", "rock": "fist", "scissors": "victory"},
    "letters": {"V": "victory", "D": "point", "S": "fist", "A": "fist"},
    "tabletop": {"bare": "none"},  # hands at work
}
CLASSES["letters"] |= dict.fromkeys("CFIOWY", "none")


def is_held_out(example: Example) -> bool:
    """About half of the groups. The letters are all one person's, so they are fitted on."""
    return zlib.crc32(example.group.encode()) % 2 == 1 and example.group not in ("lee", "20230313")


def has_straight_fingers(one: Described) -> bool:
    """Many images labelled `five` show something else, so those are not learned from."""
    if one.hand is None:
        return False
    reach = np.linalg.norm(one.hand.points - one.hand.points[0], axis=1)
    return bool((reach[[8, 12, 16, 20]] > 1.17 * reach[[6, 10, 14, 18]]).all())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="the folder with hands/")
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED / "gestures.npz")
    args = parser.parse_args()
    rows = []  # the set, its own label, and the image under our label
    for name, labels in CLASSES.items():
        examples = [e for e in find_examples(args.train / "hands" / name) if e.label in labels]
        if name == "digits":
            examples = [
                e for n, e in enumerate(examples) if labels[e.label] != "none" or n % 3 == 0
            ]
        ours = describe_examples([e._replace(label=labels[e.label]) for e in examples], "pose")
        rows += [(name, e.label, one) for e, one in zip(examples, ours, strict=True)]
    usable = [one for _, own, one in rows if own != "five" or has_straight_fingers(one)]

    fitted = fit_gestures([one for one in usable if not is_held_out(one.example)], "pose", False)
    model = GestureModel(fitted)
    results: dict[str, Counter] = {}
    for name, own, (example, _, features) in rows:
        if is_held_out(example):
            answer = model.predict(features[0])[0] if features else NOT_FOUND
            kinds = ["none"] if example.label == "none" else ["matching", f"matching, {name}"]
            kinds += ["matching, less five"] * (example.label != "none" and own != "five")
            for kind in kinds:
                results.setdefault(kind, Counter())[example.label, answer] += 1
    for kind, confusion in sorted(results.items()):
        print(f"\n{kind}\n{format_confusion(confusion)}")
    for label in ("rock", "S", "A"):
        hands = [one.hand for _, own, one in rows if own == label and one.hand]
        count = sum(is_thumbs_up(hand.shape) for hand in hands)
        print(f"thumbs_up on {label}: {count} of {len(hands)}")
    write_archive(args.output, fit_gestures(usable, "pose", upright=False))


if __name__ == "__main__":
    main()
