"""Reproduce the shipped color models: `python training/fit_color_models.py DATA/train`."""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from skin_detection_ros.cli.train import DEFAULT_COST, DEFAULT_ROUNDS
from skin_detection_ros.color.baselines.shapes import BOX
from skin_detection_ros.io.archive import SHIPPED, named, write_archive
from skin_detection_ros.io.pictures import HAND, UNSCORED
from skin_detection_ros.offline import color_training as training
from skin_detection_ros.offline.color_counts import ColorCounts
from skin_detection_ros.offline.datasets import find_sets

BACKGROUNDS = ("clothing", "materials", "robot_tables", "rooms")
SETS = (*(f"backgrounds/{name}" for name in BACKGROUNDS), "hands")
PIXELS_PER_IMAGE = 1500
EXPOSURES_PER_IMAGE = 4
# Real dark skin is nearly absent and the backgrounds are evenly lit, so both are dimmed at random.
GAINS = {True: np.log([0.5, 1.2]), False: np.log([0.25, 1.2])}  # for skin, and for backgrounds
SET_WEIGHTS = {"robot_tables": 0.3}  # 48 views of a few tables; every other set counts 1
NO_SHAPES = ("digits",)  # all under one yellowish light, which one ellipse can't set apart
NO_TEXTURE = ("digits", "rendered")  # too small, or drawn

Picture = tuple[np.ndarray, np.ndarray]


def read_sets(train: Path) -> Iterator[tuple[str, bool, list[Picture]]]:
    """Each set's name, whether it is of skin, and its images without gloves."""
    for root, examples in find_sets([train / name for name in SETS]).items():
        with (root / "index.csv").open(newline="") as file:
            gloves = {row["name"] for row in csv.DictReader(file) if row.get("label") == "glove"}
        bare = [example for example in examples if example.picture.stem not in gloves]
        yield root.name, root.parent.name == "hands", [e.read() for e in tqdm(bare, disable=None)]


def patch_pictures(sets: list[tuple[str, bool, list[Picture]]]) -> list[Picture]:
    """What is not hand in an image of hands includes faces and arms, so it is not scored."""
    rng = np.random.default_rng(0)
    return [
        (
            cv2.convertScaleAbs(bgr, alpha=np.exp(rng.uniform(*GAINS[is_skin]))),
            np.where(labels == 0, np.uint8(UNSCORED * is_skin), labels),
        )
        for name, is_skin, pictures in sets
        if name not in NO_TEXTURE
        for bgr, labels in pictures
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="the folder with hands/ and backgrounds/")
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED / "color.npz")
    args = parser.parse_args()

    rng, sets = np.random.default_rng(0), list(read_sets(args.train))
    dimmed, as_taken = ColorCounts(), ColorCounts()
    for name, is_skin, pictures in sets:
        samples, gains = [], []
        for bgr, labels in pictures:
            inside = cv2.erode(labels, np.ones((5, 5), np.uint8)) == HAND  # edges are unreliable
            pixels = bgr[inside] if is_skin else bgr.reshape(-1, 3)
            if len(pixels):
                for gain in np.exp(rng.uniform(*GAINS[is_skin], EXPOSURES_PER_IMAGE)):
                    samples.append(pixels[rng.integers(len(pixels), size=PIXELS_PER_IMAGE)])
                    gains.append(np.clip(samples[-1] * gain, 0, 255).astype(np.uint8))
        dimmed.add(np.concatenate(gains), is_skin, SET_WEIGHTS.get(name, 1.0))
        if name not in NO_SHAPES:
            as_taken.add(np.concatenate(samples), is_skin, SET_WEIGHTS.get(name, 1.0))

    model, histories = dimmed.fit()
    for kind, history in histories.items():
        print(f"{kind}: {len(history)} steps, {history[0]:.3f} to {history[-1]:.3f} a pixel")
    arrays = {**model.arrays(), **named("box", BOX)}
    for method in ("gaussian", "ellipse", "kl_ellipse"):
        arrays |= training.train_shape(method, as_taken)
    patches = patch_pictures(sets)
    arrays |= training.train_adaboost(patches, model, DEFAULT_COST)
    arrays |= training.train_texture_svm(patches, model, DEFAULT_ROUNDS)
    write_archive(args.output, arrays)


if __name__ == "__main__":
    main()
