"""Every method on test/hands and test/skin, and whether each paper's claim holds there."""

import sys
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
from footage import CLIPS, data_parser, frames, timed

from skin_detection_ros.cli.train import DEFAULT_COST
from skin_detection_ros.color.baselines import texture
from skin_detection_ros.color.baselines.adaboost import UNFITTED, fit_adaboost
from skin_detection_ros.color.baselines.patches import PatchSegmenter, over_patches, sample_patches
from skin_detection_ros.color.segmenter import TableSegmenter
from skin_detection_ros.models.catalog import Catalog
from skin_detection_ros.offline.datasets import find_sets
from skin_detection_ros.offline.evaluation import Masker, Sets, evaluate, still_masker, summarize
from skin_detection_ros.offline.scores import Summary, format_table
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.settings import METHODS, Settings

sys.path.append(str(Path(__file__).parents[1] / "training"))
from fit_color_models import patch_pictures, read_sets

GATE = Catalog().mixtures.gate


def row(hands: Sets, skin: Sets, masker: Masker) -> Summary:
    on_hands, on_skin = (summarize(evaluate(sets, masker)) for sets in (hands, skin))
    return {
        "hands IoU": on_hands["overall"]["iou"],
        "hgr IoU": on_hands["hgr"]["iou"],
        "alarms": on_hands["overall"]["false_alarms"],
        "cardboard": on_hands["empty_cardboard"]["false_rate"],
        "skin IoU": on_skin["overall"]["iou"],
        "skin CDR": on_skin["overall"]["recall"],
        "skin FDR": on_skin["overall"]["false_rate"],
    }


def milliseconds(stream: list, settings: Settings) -> float:
    pipeline = HandPipeline(settings)
    return float(np.median(timed(lambda *frame: pipeline.process(*frame) and None, stream).wall))


def variants(train: Path) -> dict[str, object]:
    """The papers' baselines, fitted to the same patches as the shipped models."""
    pictures, shipped = patch_pictures(list(read_sets(train))), Catalog()["texture_svm"]

    def mean_and_spread(bgr: np.ndarray) -> np.ndarray:
        cells = (-(-bgr.shape[1] // shipped.step), -(-bgr.shape[0] // shipped.step))
        mean, square = (
            over_patches(cv2.resize(p, cells, interpolation=cv2.INTER_AREA), shipped.step)
            for p in (bgr / np.float32(255), np.square(bgr / np.float32(255)))
        )
        return np.dstack([mean, np.sqrt(np.maximum(square - mean**2, 0))])

    found: dict[str, object] = {
        "plain AdaBoost": fit_adaboost(*sample_patches(pictures, UNFITTED, GATE), 1)
    }
    for name, describe in {
        "ordinary SVM": mean_and_spread,
        "SVM, color alone": lambda bgr: shipped.describe(bgr)[..., texture.PATTERNS :],
        "SVM, not boosted": shipped.describe,
    }.items():
        svm = SimpleNamespace(step=shipped.step, describe=describe)
        fitted = texture.fit_svms(*sample_patches(pictures, svm, GATE), rounds=1)
        svm.log_odds = texture.TextureSvm(shipped.mixture, *fitted).log_odds
        found[name] = svm
    return found


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    hands, skin = (find_sets([data / "test" / name]) for name in ("hands", "skin"))
    stream = [frame for clip in CLIPS for frame in list(frames(data, clip, (640, 480)))[:100]]
    rows, maskers = {}, {}
    for method in METHODS:
        settings = Settings(method)
        rows[method] = row(hands, skin, still_masker(settings)) | {
            "ms": milliseconds(stream, settings)
        }
    for name, classifier in variants(data / "train").items():
        segmenter = PatchSegmenter(classifier, GATE, np.log(Settings().confirm_threshold))
        maskers[name] = lambda bgr, segmenter=segmenter: segmenter.segment(bgr)[0]
        rows[name] = row(hands, skin, maskers[name]) | {"ms": None}
    gate = TableSegmenter(GATE, 1).segment
    rows["the patch methods' gate"] = row(hands, skin, lambda bgr: gate(bgr)[0]) | {"ms": None}
    print(format_table(rows, "method"), "\n")

    def claim(
        text: str, ours: str, others: list[str], score: str = "skin IoU", sign: int = 1
    ) -> None:
        holds = all(sign * rows[ours][score] > sign * rows[other][score] for other in others)
        figures = ", ".join(f"{name} {rows[name][score]:.3f}" for name in (ours, *others))
        print(f"{'holds' if holds else 'FAILS'}: {text} ({score}: {figures})")

    for score in ("skin IoU", "hands IoU"):
        claim(
            "the KL ellipse beats the box and the Gaussian",
            "kl_ellipse",
            ["box", "gaussian"],
            score,
        )
        claim(
            f"a cost of {DEFAULT_COST} beats plain AdaBoost", "adaboost", ["plain AdaBoost"], score
        )
        claim("the texture SVM beats an ordinary one", "SVM, not boosted", ["ordinary SVM"], score)
        claim("boosting improves the texture SVM", "texture_svm", ["SVM, not boosted"], score)
    claim("texture masks less cardboard", "SVM, not boosted", ["SVM, color alone"], "cardboard", -1)
    wood = [bgr for bgr, _ in frames(data, "coffee.mp4", (1280, 720))][::30]
    for name in ("SVM, not boosted", "SVM, color alone"):
        share = np.mean([maskers[name](bgr)[130:420, 1020:].mean() / 255 for bgr in wood])
        print(f"{name} masks {share:.1%} of the plywood in coffee.mp4")


if __name__ == "__main__":
    main()
