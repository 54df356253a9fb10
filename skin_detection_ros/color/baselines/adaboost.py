"""Cost-sensitive AdaBoost on the mean and variance of a patch's luma in each of three bands."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ...io.archive import Arrays, checked
from ...runtime.jit import kernel
from .patches import over_patches

_STEP = 5


class AdaBoost(NamedTuple):
    """One decision stump per feature."""

    thresholds: np.ndarray  # (6,)
    votes: np.ndarray  # (6, 2): at or under the threshold, and over it

    @staticmethod
    def read(arrays: Arrays, prefix: str) -> "AdaBoost":
        return AdaBoost(*checked(arrays, prefix, thresholds=(6,), votes=(6, 2)))

    @property
    def step(self) -> int:
        return _STEP

    def describe(self, bgr: np.ndarray) -> np.ndarray:
        """The means and then the variances of the bands. An empty band gives 0 for both."""
        moments = over_patches(_band_moments(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)), _STEP)
        share = np.maximum(moments[..., :3], np.float32(1e-4))
        means = moments[..., 3:6] / share
        return np.dstack([means, np.maximum(moments[..., 6:] / share - means**2, 0)])

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        """Scaled so that a vote of 0 equals the default confirm_threshold."""
        votes = np.where(features > self.thresholds, self.votes[:, 1], self.votes[:, 0])
        return math.log(1.9) + 2 * votes.sum(axis=1)


UNFITTED = AdaBoost(np.zeros(6), np.zeros((6, 2)))


def fit_adaboost(features: np.ndarray, is_skin: np.ndarray, cost: float) -> AdaBoost:
    """AdaC2: a skin patch weighs `cost` times more, at the start and at each update. 1 is plain."""
    from sklearn.tree import DecisionTreeClassifier

    truth, costs = np.where(is_skin, 1, -1), np.where(is_skin, cost, 1.0)
    weights = costs / np.where(is_skin, is_skin.sum(), (~is_skin).sum())
    thresholds, votes = [], []
    for column in features.T:
        stump = DecisionTreeClassifier(max_depth=1).fit(column[:, None], truth, weights)
        sides = stump.predict([[column.min()], [column.max()]])
        guess = stump.predict(column[:, None])
        right, wrong = ((costs * weights)[(guess == truth) == hit].sum() for hit in (True, False))
        alpha = 0.5 * math.log((right + 1e-9) / (wrong + 1e-9))
        weights = costs * weights * np.exp(-alpha * guess * truth)
        weights /= weights.sum()
        thresholds.append(stump.tree_.threshold[0])
        votes.append(alpha * sides)
    return AdaBoost(np.array(thresholds), np.array(votes))


@kernel
def _band_moments(luma: np.ndarray) -> np.ndarray:
    """For each cell and band: the mean of 1, of luma and of its square, counting 0 outside it."""
    height, width = luma.shape
    cells = np.zeros((-(-height // _STEP), -(-width // _STEP), 9), np.float32)
    for y in range(len(cells)):
        for x in range(cells.shape[1]):
            pixels = luma[y * _STEP : (y + 1) * _STEP, x * _STEP : (x + 1) * _STEP]
            share = np.float32(1 / pixels.size)
            for row in range(pixels.shape[0]):
                for column in range(pixels.shape[1]):
                    level = np.float32(pixels[row, column])
                    band = np.uint64(level > 85) + np.uint64(level > 170)
                    for power, value in enumerate((share, share * level, share * level * level)):
                        cells[y, x, np.uint64(3 * power) + band] += value
    return cells
