"""What each stage of `color` adds, its recall by skin tone, and its speed beside one threshold."""

from pathlib import Path

import cv2
import numpy as np
from footage import CLIPS, data_parser, frames, timed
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

    def grown(bgr: np.ndarray, pending: np.ndarray, *floor: tuple, rim: bool = False) -> np.ndarray:
        seeds = cv2.erode(where(fitted >= CONFIRM, bgr), SQUARE)
        mask = refine(bgr, seeds, where(pending, bgr), *floor)
        return mask | cv2.dilate(seeds, SQUARE) if rim else mask

    band, final = fitted >= PENDING, RefiningSegmenter(fitted, PENDING, CONFIRM)
    gated = (fitted >= CONFIRM) | band & ellipse
    return {
        "Jones and Rehg, confirmed": lambda bgr: where(start >= CONFIRM, bgr),
        "fitted by EM, confirmed": lambda bgr: where(fitted >= CONFIRM, bgr),
        "erosion and refinement": lambda bgr: grown(bgr, band, (0.0, 0.0, 0.0)),
        "(union with the ellipse)": lambda bgr: (
            grown(bgr, band, (0.0, 0.0, 0.0)) | where(ellipse, bgr)
        ),
        "variance floor": lambda bgr: grown(bgr, band),
        "rim restored": lambda bgr: grown(bgr, band, rim=True),
        "ellipse as a gate": lambda bgr: grown(bgr, gated, rim=True),
        "gate at one brightness": lambda bgr: final.segment(bgr)[0],
        "specks removed: color": still_masker(Settings("color")),
    }


def recall_by_tone(folders: list[Path], masker: Masker) -> dict[str, float]:
    """Pictures are ranked within their set by the median luma of their labelled pixels."""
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


def speed(data: Path, size: tuple[int, int], count: int) -> dict[str, float]:
    pipeline, ours, rule = HandPipeline(Settings("color")), [], []
    for clip in CLIPS:
        stream = [frame for frame, _ in zip(frames(data, clip, size), range(count), strict=False)]
        ours += timed(lambda *frame: pipeline.process(*frame) and None, stream).wall[1:]
        rule += timed(lambda bgr, _: ycrcb_rule(bgr).size, stream).wall[1:]
    ms, base = float(np.median(ours)), float(np.median(rule))
    return {
        "color ms": ms,
        "rule ms": base,
        "ratio": ms / base,
        "ns a pixel": 1e6 * ms / np.prod(size),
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
    sizes = {(640, 480): 290, (1280, 720): 60, (1920, 1080): 30, (3840, 2160): 10}
    print(
        format_table({f"{w}x{h}": speed(data, (w, h), n) for (w, h), n in sizes.items()}, "speed")
    )


if __name__ == "__main__":
    main()
