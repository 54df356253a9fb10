"""Fitting a gesture classifier, and testing it on groups that it was not fitted to."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from ..detection.detectors import Networks
from ..errors import InputError
from ..geometry.skeleton import Pose, landmark_crop
from ..gesture.model import GestureModel, describe
from ..gesture.pose import DIRECTIONAL
from ..io.archive import Arrays
from ..io.pictures import read_picture
from ..runtime.one_core import one_core
from .gesture_examples import Example, main_hand

NOT_FOUND = "(no hand)"
# Hands with a lower landmark presence are tested but not trained on.
_CONFIDENT = 0.8
_EPOCHS = 25


class Described(NamedTuple):
    example: Example
    hand: Pose | None
    features: list[np.ndarray]  # of the image and its mirror image; empty if no hand was found


@one_core()
def describe_examples(examples: list[Example], kind: str, model_dir: str = "") -> list[Described]:
    networks = Networks(model_dir)
    described = []
    for example in tqdm(examples, unit="picture", disable=None):
        bgr = read_picture(example.picture)
        hand = main_hand(networks, bgr)
        features = []
        if hand:
            mirrored = hand._replace(points=hand.points * (-1, 1) + (bgr.shape[1] - 1, 0))
            for picture, rough in ((bgr, hand), (np.ascontiguousarray(bgr[:, ::-1]), mirrored)):
                seen = networks.landmarker(picture, landmark_crop(rough.points))
                features.append(describe(kind, picture, seen))
        described.append(Described(example, hand, features))
    return described


def fit_gestures(described: list[Described], kind: str, upright: bool = True) -> Arrays:
    """Unless `upright`, a pose classifier ignores which way the hand points."""
    rows = [
        (features, one.example.label)
        for one in described
        if one.hand and one.hand.presence > _CONFIDENT
        for features in one.features
    ]
    labels, answers = np.unique([label for _, label in rows], return_inverse=True)
    if len(labels) < 2:
        raise InputError("Hands were found in under two classes. Add images of whole, lit hands.")
    inputs = np.array([features for features, _ in rows])
    if kind == "edges":
        from .fit_edges import fit_edges

        return {"labels": labels, **fit_edges(inputs, answers, _EPOCHS)}
    return {"labels": labels, **_fit_linear(inputs, answers, upright)}


def _fit_linear(inputs: np.ndarray, answers: np.ndarray, upright: bool) -> Arrays:
    from sklearn.linear_model import LogisticRegression

    mean, gain = inputs.mean(axis=0), 1 / (inputs.std(axis=0) + 0.02)
    gain[-DIRECTIONAL:] *= 2 * upright
    fitted = LogisticRegression(C=0.05, max_iter=1000).fit((inputs - mean) * gain, answers)
    weights, bias = fitted.coef_.T * gain[:, None], fitted.intercept_
    if len(bias) == 1:  # two classes get one column
        weights, bias = weights * (0, 1), bias * (0, 1)
    return {"pose_weights": weights.astype(np.float32), "pose_bias": bias - mean @ weights}


def held_out(described: list[Described], kind: str, folds: int = 5) -> Counter[tuple[str, str]]:
    """How often each true label got each answer, with every group held out once."""
    groups = sorted({one.example.group for one in described})
    if len(groups) < 2:
        raise InputError("All images are of one group. Add another person's or session's.")
    confusion: Counter[tuple[str, str]] = Counter()
    for fold in range(min(folds, len(groups))):
        tested = set(groups[fold::folds])
        model = GestureModel(
            fit_gestures([d for d in described if d.example.group not in tested], kind)
        )
        for example, _, features in described:
            if example.group in tested:
                confusion[
                    example.label, model.predict(features[0])[0] if features else NOT_FOUND
                ] += 1
    return confusion


def format_confusion(confusion: Counter[tuple[str, str]]) -> str:
    truths = sorted({truth for truth, _ in confusion})
    answers = [*truths, *sorted({answer for _, answer in confusion} - {*truths})]
    width = max(5, *map(len, answers))
    rows = [["truth", *answers]]
    rows += [[truth, *(str(confusion[truth, answer]) for answer in answers)] for truth in truths]
    right, total = sum(confusion[truth, truth] for truth in truths), confusion.total()
    table = "\n".join(" ".join(f"{cell:>{width}}" for cell in row) for row in rows)
    return f"{table}\naccuracy {right / total:.2%} ({right} of {total})"
