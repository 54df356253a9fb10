"""Estimating the light's color by support vector regression on a chromaticity histogram."""

from typing import NamedTuple

import numpy as np

from ...io.archive import Arrays, checked

BINS = 50


def chromaticities(linear_bgr: np.ndarray) -> np.ndarray:
    """Which of 50x50 bins of r and g occur (2500,), among pixels neither black nor clipped."""
    pixels = linear_bgr.reshape(-1, 3)
    total = pixels @ np.ones(3, np.float32)
    usable = (total > 0.01) & (
        np.maximum(np.maximum(pixels[:, 0], pixels[:, 1]), pixels[:, 2]) < 0.98
    )
    g, r = np.minimum(pixels[usable, 1:].T * (BINS / total[usable]), BINS - 1).astype(int)
    return np.bincount(r * BINS + g, minlength=BINS**2) > 0


class LightRegressor(NamedTuple):
    vectors: np.ndarray  # (2500, n) of 0 or 1: the support vectors of both regressors
    sizes: np.ndarray  # (n,): the ones in each
    gammas: np.ndarray  # (2,): for r and for g
    weights: np.ndarray  # (2, n)
    biases: np.ndarray  # (2,)

    @staticmethod
    def read(arrays: Arrays, prefix: str) -> "LightRegressor":
        shapes = {"vectors": (BINS**2, "n"), "sizes": ("n",), "gammas": (2,), "weights": (2, "n")}
        return LightRegressor(*checked(arrays, prefix, **shapes, biases=(2,)))

    def estimate(self, present: np.ndarray) -> np.ndarray:
        """The light's linear BGR (3,), which sums to 1."""
        shared = self.vectors[present].sum(axis=0, dtype=np.int16)
        kernels = np.exp(-self.gammas[:, None] * (self.sizes + present.sum() - 2 * shared))
        r, g = (kernels * self.weights).sum(axis=1) + self.biases
        light = np.maximum([1 - r - g, g, r], 0.03)
        return light / light.sum()


def fit_regressor(present: np.ndarray, lights: np.ndarray) -> LightRegressor:
    """Fit to `chromaticities` (n, 2500) and lights' BGR (n, 3), searching for C and gamma."""
    from sklearn.metrics.pairwise import euclidean_distances
    from sklearn.model_selection import GridSearchCV
    from sklearn.svm import SVR

    distances = euclidean_distances(present.astype(np.float32), squared=True)
    weights, gammas, biases = np.zeros((2, len(present))), np.zeros(2), np.zeros(2)
    for row, target in enumerate((lights / lights.sum(axis=1, keepdims=True)).T[:0:-1]):
        svr, grid = (
            SVR(kernel="precomputed", epsilon=0.1 * target.std()),
            {"C": [0.03, 0.1, 0.3, 1]},
        )
        searches = {
            gamma: GridSearchCV(svr, grid, cv=3, scoring="neg_mean_absolute_error").fit(
                np.exp(-gamma * distances), target
            )
            for gamma in np.array([0.1, 0.3, 1.0]) / distances.mean()
        }
        gammas[row] = max(searches, key=lambda gamma: searches[gamma].best_score_)
        best = searches[gammas[row]].best_estimator_
        weights[row, best.support_], biases[row] = best.dual_coef_[0], best.intercept_[0]
    used = weights.any(axis=0)
    vectors = np.ascontiguousarray(present[used].T, np.uint8)
    return LightRegressor(vectors, present[used].sum(axis=1), gammas, weights[:, used], biases)
