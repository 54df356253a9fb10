"""What each stage of `color` adds, its recall by skin tone, and its speed beside one threshold."""

from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from footage import data_parser, timed
from peers import RULES, ycrcb_rule

from skin_detection_ros.color.baselines.shapes import ELLIPSE
from skin_detection_ros.color.mixture import jones_rehg
from skin_detection_ros.color.model import ColorModel
from skin_detection_ros.color.reduction import SQUARE
from skin_detection_ros.color.refinement import refine
from skin_detection_ros.color.segmenter import RefiningSegmenter
from skin_detection_ros.color.table import look_up, tabulate
from skin_detection_ros.io.pictures import HAND
from skin_detection_ros.models.catalog import Catalog
from skin_detection_ros.offline.clips import Clip, find_clips
from skin_detection_ros.offline.datasets import find_sets
from skin_detection_ros.offline.evaluation import Masker, evaluate, still_masker, summarize
from skin_detection_ros.offline.scores import format_table, score_picture
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.settings import Settings

PENDING, CONFIRM = np.log([Settings().pending_threshold, Settings().confirm_threshold])


def stages() -> dict[str, Masker]:
    """Each row adds one step, or one departure from the paper, to the row before."""
    fitted, ellipse = Catalog().hand_table, tabulate(ELLIPSE.contains) > 0
    start = ColorModel(jones_rehg("skin"), jones_rehg("nonskin")).table

    def where(table: np.ndarray, bgr: np.ndarray) -> np.ndarray:
        return look_up(table.astype(np.uint8) * 255, bgr)

    def dilated(
        bgr: np.ndarray, pending: np.ndarray, *floor: tuple, rim: bool = False
    ) -> np.ndarray:
        seeds = cv2.erode(where(fitted >= CONFIRM, bgr), SQUARE)
        mask = refine(bgr, seeds, where(pending, bgr), *floor)
        return mask | cv2.dilate(seeds, SQUARE) if rim else mask

    band, final = fitted >= PENDING, RefiningSegmenter(fitted, PENDING, CONFIRM)
    gated = (fitted >= CONFIRM) | band & ellipse
    return {
        "Jones and Rehg, confirmed": lambda bgr: where(start >= CONFIRM, bgr),
        "fitted by EM, confirmed": lambda bgr: where(fitted >= CONFIRM, bgr),
        "erosion and refinement": lambda bgr: dilated(bgr, band, (0.0, 0.0, 0.0)),
        "(union with the ellipse)": lambda bgr: (
            dilated(bgr, band, (0.0, 0.0, 0.0)) | where(ellipse, bgr)
        ),
        "variance floor": lambda bgr: dilated(bgr, band),
        "rim restored": lambda bgr: dilated(bgr, band, rim=True),
        "ellipse as a gate": lambda bgr: dilated(bgr, gated, rim=True),
        "gate at one brightness": lambda bgr: final.segment(bgr)[0],
        "downscaled, specks removed: color": still_masker(Settings("color")),
    }


def recall_by_tone(folders: list[Path], masker: Masker) -> dict[str, float]:
    """Images are ranked within their set by the median luma of their labelled pixels."""
    thirds: dict[str, list[float]] = {"darkest": [], "lightest": []}
    for examples in find_sets(folders).values():
        rows = []
        for bgr, labels in (example.read() for example in examples):
            score = score_picture(masker(bgr), labels)
            luma = np.median(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)[labels == HAND])
            rows.append((luma, score.hits / (score.hits + score.missed)))
        recalls = [recall for _, recall in sorted(rows)]
        thirds["darkest"] += recalls[: len(rows) // 3]
        thirds["lightest"] += recalls[-(len(rows) // 3) :]
    return {name: float(np.mean(recalls)) for name, recalls in thirds.items()}


def speed(clips: list[Clip], size: tuple[int, int], count: int, fixed_camera: bool) -> dict:
    """Each clip's median time for `process`, over that of the rule on the same frames."""
    pipeline, times = HandPipeline(Settings("color", fixed_camera=fixed_camera)), []
    for clip in clips:
        stream = [(cv2.resize(f.bgr, size), f.stamp) for f in islice(clip.frames(), count)]
        pipeline.reset()
        ours = timed(lambda *frame: pipeline.process(*frame) and None, stream).wall
        times.append(np.median([ours, timed(lambda b, _: ycrcb_rule(b).size, stream).wall], axis=1))
    ours, rule = np.transpose(times)
    return {
        "color ms": np.median(ours),
        "rule ms": np.median(rule),
        "median ratio": np.median(ours / rule),
        "worst ratio": max(ours / rule),
    }


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    cv2.setNumThreads(1)
    folders = {"hgr": data / "test/hands/hgr", "skin": data / "test/skin"}
    rows = {
        name: {
            key: summarize(evaluate(find_sets([folder]), masker))["overall"]["iou"]
            for key, folder in folders.items()
        }
        for name, masker in (RULES | stages()).items()
    }
    print(format_table(rows, "IoU"), "\n")
    masker = still_masker(Settings("color"))
    print(
        format_table({k: recall_by_tone([f], masker) for k, f in folders.items()}, "recall"), "\n"
    )
    clips = find_clips(data / "test/tracking")
    rows = {
        f"{w}x{h}, fixed_camera {is_fixed}": speed(clips, (w, h), count, is_fixed)
        for (w, h), count in {(640, 480): 90, (1920, 1080): 20}.items()
        for is_fixed in (False, True)
    }
    print(format_table(rows, "speed"))


if __name__ == "__main__":
    main()
