"""The light regressor against gray world, and what each correction does under bad light."""

from pathlib import Path

import cv2
import numpy as np
from footage import data_parser, frames, timed
from sklearn.model_selection import KFold

from skin_detection_ros.offline.datasets import find_sets
from skin_detection_ros.offline.evaluation import evaluate, still_masker, summarize
from skin_detection_ros.offline.scores import format_table
from skin_detection_ros.runtime.one_core import one_core
from skin_detection_ros.scene.change import thumbnail
from skin_detection_ros.scene.light.correction import Correction, shipped_regressor
from skin_detection_ros.scene.light.svr import chromaticities, fit_regressor
from skin_detection_ros.scene.light.von_kries import apply_linear
from skin_detection_ros.settings import Settings

CORRECTIONS = ("none", "svr", "wavelet", "both")
LIGHTS = {  # gains on linear BGR, and a slope from 35% to full brightness
    "as taken": lambda bgr: bgr,
    "warm": lambda bgr: apply_linear(bgr, np.diag([0.5, 0.9, 1.3])),
    "cold": lambda bgr: apply_linear(bgr, np.diag([1.4, 1.0, 0.65])),
    "uneven": lambda bgr: (bgr * np.linspace(0.35, 1, bgr.shape[1])[:, None]).astype(np.uint8),
}


def angular_errors(folder: Path) -> dict[str, dict[str, float]]:
    index = np.loadtxt(folder / "index.csv", str, delimiter=",", skiprows=1)
    lights = index[:, :1:-1].astype(float)
    linear = [cv2.imread(str(folder / f"images/{name}.png"), -1) / 65535 for name in index[:, 0]]
    present, crossed = np.array([chromaticities(p) for p in linear]), np.zeros_like(lights)
    for train, test in KFold(5, shuffle=True, random_state=0).split(present):
        crossed[test] = [*map(fit_regressor(present[train], lights[train]).estimate, present[test])]
    estimates = {
        "gray world": np.array([picture.mean(axis=(0, 1)) for picture in linear]),
        "SVR, five folds": crossed,
        "SVR as shipped": np.array([*map(shipped_regressor().estimate, present)]),
    }
    rows = {}
    for name, found in estimates.items():
        cosines = (
            (found * lights).sum(1) / np.linalg.norm(found, axis=1) / np.linalg.norm(lights, axis=1)
        )
        angles = np.degrees(np.arccos(np.minimum(cosines, 1)))
        rows[name] = {"median": np.median(angles), "mean": angles.mean()}
    return rows


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    print(format_table(angular_errors(data / "test/illuminants"), "degrees"), "\n")
    found = find_sets(
        [data / "test/hands" / name for name in ("hgr", "clutter", "tabletop", "wild")]
    )
    for method, count in (("color", 80), ("guided", 12)):
        sets = {root: examples[:: -(-len(examples) // count)] for root, examples in found.items()}
        rows: dict[str, dict] = {}
        for kind in CORRECTIONS:
            masker = still_masker(Settings(method, illuminant=kind))
            for name, light in LIGHTS.items():
                scores = evaluate(sets, lambda bgr, masker=masker, light=light: masker(light(bgr)))
                rows.setdefault(kind, {})[name] = summarize(scores)["overall"]["iou"]
        print(format_table(rows, f"{method} IoU"), "\n", flush=True)
    stream, correction = list(frames(data, "coffee.mp4", (640, 480))), Correction()
    for kind in CORRECTIONS[1:]:
        with one_core():
            run = timed(
                lambda bgr, _, k=kind: correction.apply(k, bgr, thumbnail(bgr), 0.03).size, stream
            )
        print(f"{kind}: {np.median(run.wall):.2f} ms")


if __name__ == "__main__":
    main()
