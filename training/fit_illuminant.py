"""Reproduce the shipped light regressor: `python training/fit_illuminant.py DATA/train`."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from skin_detection_ros.io.archive import SHIPPED, named, write_archive
from skin_detection_ros.offline.datasets import find_sets
from skin_detection_ros.scene.change import thumbnail
from skin_detection_ros.scene.light.svr import chromaticities, fit_regressor
from skin_detection_ros.scene.light.von_kries import TO_LINEAR, apply_linear, whitening

# Whole scenes, taken to be under white light as they are. Swatches and hands on white are not.
PICTURES = {"rooms": 300, "clothing": 300, "robot_tables": 48, "tabletop": 150, "counting": 200}
PICTURES |= {"bare_and_gloved": 200, "letters": 100}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="the folder with hands/ and backgrounds/")
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED / "illuminant.npz")
    args = parser.parse_args()
    rng, present, lights = np.random.default_rng(0), [], []
    for root, examples in find_sets([args.train]).items():
        for index in rng.permutation(len(examples))[: PICTURES.get(root.name, 0)]:
            recent_heat, tint = rng.normal(0, 0.3), rng.normal(0, 0.05)
            light = np.exp([-1.2 * recent_heat, tint, 0.8 * recent_heat])
            lit = apply_linear(
                thumbnail(examples[index].read()[0]), np.linalg.inv(whitening(light))
            )
            present.append(chromaticities(cv2.LUT(lit[::2, ::2], TO_LINEAR)))
            lights.append(light)
    order = rng.permutation(len(lights))
    regressor = fit_regressor(np.array(present)[order], np.array(lights)[order])
    write_archive(args.output, named("illuminant", regressor))


if __name__ == "__main__":
    main()
