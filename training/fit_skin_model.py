"""Reproduce the shipped color model: `python training/fit_skin_model.py DATA/train`."""

import argparse
import csv
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from skin_detection_ros.color.fitting import ColorCounts
from skin_detection_ros.color.model import SHIPPED
from skin_detection_ros.labelled.datasets import find_sets
from skin_detection_ros.pictures import HAND

PIXELS_A_PICTURE = 1500
EXPOSURES_A_PICTURE = 4
# Real dark skin is nearly absent and the backgrounds are evenly lit, so both are dimmed at random.
SKIN_GAINS, BACKGROUND_GAINS = (0.5, 1.2), (0.25, 1.2)
SET_WEIGHTS = {"robot_tables": 0.3}  # 48 views of a few tables; every other set counts 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="the folder with hands/ and backgrounds/")
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED)
    args = parser.parse_args()

    rng = np.random.default_rng(0)
    counts = ColorCounts()
    for root, examples in find_sets([args.train]).items():
        with (root / "index.csv").open(newline="") as file:
            gloves = {row["name"] for row in csv.DictReader(file) if row.get("label") == "glove"}
        is_skin = root.parent.name == "hands"
        gains = np.log(SKIN_GAINS if is_skin else BACKGROUND_GAINS)
        samples = []
        for example in tqdm([e for e in examples if e.picture.stem not in gloves], desc=root.name):
            bgr, labels = example.read()
            # The masks' edges are unreliable, and their background includes faces and arms.
            inside = cv2.erode(labels, np.ones((5, 5), np.uint8)) == HAND
            pixels = bgr[inside] if is_skin else bgr.reshape(-1, 3)
            if len(pixels):
                for gain in np.exp(rng.uniform(*gains, EXPOSURES_A_PICTURE)):
                    sample = pixels[rng.integers(len(pixels), size=PIXELS_A_PICTURE)] * gain
                    samples.append(np.clip(sample, 0, 255).astype(np.uint8))
        counts.add(np.concatenate(samples), is_skin, SET_WEIGHTS.get(root.name, 1.0))
    model, histories = counts.fit()
    model.save(args.output)
    for kind, history in histories.items():
        print(f"{kind}: {len(history)} steps, {history[0]:.3f} to {history[-1]:.3f} a pixel")


if __name__ == "__main__":
    main()
