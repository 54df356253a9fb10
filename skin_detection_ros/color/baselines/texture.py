"""Boosted SVMs on a patch's local binary patterns and its colors under a Gaussian mixture."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ...io.archive import Arrays, checked, named
from ...runtime.jit import kernel
from ..mixture import Mixture
from ..table import look_up, tabulate
from .patches import patch_histograms

PATTERNS = 10
_STEP = 10
_SAMPLES = 400  # per class; inference time grows with the number of support vectors
_PENALTY = 3.0
WIDTHS = (1.0, 1.5, 0.7, 0.5)  # kernel width of each boosting round, in standard deviations
# A pattern is the count of its ones if they form one arc, and 9 otherwise.
_KINDS = np.array(
    [n.bit_count() if (n ^ (n >> 1 | n << 7 & 255)).bit_count() <= 2 else 9 for n in range(256)],
    np.uint8,
)


def binary_patterns(gray: np.ndarray) -> np.ndarray:
    """Rotation-invariant uniform patterns of 8 points at a radius of 2.

    It agrees with scikit-image's, which takes longer than this method's whole frame.
    """
    return cv2.LUT(_codes(cv2.copyMakeBorder(gray, 2, 2, 2, 2, cv2.BORDER_REPLICATE)), _KINDS)


@kernel
def _codes(padded: np.ndarray) -> np.ndarray:
    codes = np.zeros((padded.shape[0] - 4, padded.shape[1] - 4), np.uint8)
    ways = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
    for y in range(len(codes)):
        out, center = codes[y], padded[y + 2, 2:]
        for bit, (dy, dx) in enumerate(ways):
            # A diagonal point lies 0.414 of the way from the near pixel to the far one.
            near, side, far = (351, 249, 175) if dy and dx else (0, 0, 1024)
            a, b = padded[y + 2 + dy, 2 + dx :], padded[y + 2 + dy, 2 + 2 * dx :]
            c, d = padded[y + 2 + 2 * dy, 2 + dx :], padded[y + 2 + 2 * dy, 2 + 2 * dx :]
            for x in range(len(out)):
                level = np.int32(near * a[x] + side * (np.int32(b[x]) + c[x]) + far * d[x])
                out[x] |= np.uint8(level >= np.int32(1024 * center[x])) << bit
    return codes


@dataclass(frozen=True)
class Texture:
    """Patch features: square roots of the LBP histogram and the mixture-component histogram."""

    mixture: Mixture
    step = _STEP

    @cached_property
    def _components(self) -> np.ndarray:
        return tabulate(lambda bgr: self.mixture.component(bgr[:, ::-1])).astype(np.uint8)

    def describe(self, bgr: np.ndarray) -> np.ndarray:
        patterns = binary_patterns(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY))
        colors, count = look_up(self._components, bgr), len(self.mixture.weights)
        histograms = (
            patch_histograms(patterns, PATTERNS, _STEP),
            patch_histograms(colors, count, _STEP),
        )
        return np.sqrt(np.dstack(histograms))


@dataclass(frozen=True)
class TextureSvm(Texture):
    """A weighted sum of RBF SVMs, one per boosting round."""

    vectors: np.ndarray  # (n, features): every round's support vectors
    gammas: np.ndarray  # (n,): the kernel's gamma for each support vector
    weights: np.ndarray  # (n,)
    bias: float

    @staticmethod
    def read(arrays: Arrays, prefix: str) -> "TextureSvm":
        mixture = Mixture.read(arrays, f"{prefix}_mixture")
        shapes = {"vectors": ("n", PATTERNS + len(mixture.weights)), "gammas": ("n",)}
        vectors, gammas, weights, bias = checked(arrays, prefix, **shapes, weights=("n",), bias=())
        return TextureSvm(mixture, vectors, gammas, weights, float(bias))

    def arrays(self, prefix: str) -> Arrays:
        own = {
            f"{prefix}_{name}": getattr(self, name)
            for name in ("vectors", "gammas", "weights", "bias")
        }
        return named(f"{prefix}_mixture", self.mixture) | own

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        """Scaled so that a margin of 0 equals the default confirm_threshold."""
        return math.log(1.9) + 2 * margins(
            features, self.vectors, self.gammas, self.weights, self.bias
        )


def margins(
    features: np.ndarray, vectors: np.ndarray, gammas: np.ndarray, weights: np.ndarray, bias: float
) -> np.ndarray:
    # -gamma |x - v|^2 is linear in (x, |x|^2, 1), so all exponents are one product.
    left = np.column_stack([features, np.square(features).sum(1), np.ones(len(features))])
    right = gammas * np.vstack([2 * vectors.T, -np.ones(len(vectors)), -np.square(vectors).sum(1)])
    left, right, weights = (a.astype(np.float32) for a in (left, right, weights))
    chunks = (cv2.exp(left[at : at + 128] @ right) @ weights for at in range(0, len(left), 128))
    return np.concatenate([np.empty(0), *chunks]) + bias


def fit_svms(
    features: np.ndarray, is_skin: np.ndarray, rounds: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Boost SVMs, and return the arguments for `margins`."""
    from sklearn.svm import SVC

    rng, truth = np.random.default_rng(0), np.where(is_skin, 1, -1)
    weights = 0.5 / np.where(is_skin, is_skin.sum(), (~is_skin).sum())
    variance = features.var(axis=0).sum()
    parts: list[tuple[np.ndarray, ...]] = []
    total = 0.0
    for width in WIDTHS[:rounds]:
        count = 2 * _SAMPLES if not parts else _SAMPLES // 2
        picked = rng.choice(len(truth), count, p=weights / weights.sum())
        gamma = 1 / (2 * variance * width**2)
        svm = SVC(C=_PENALTY, gamma=gamma).fit(features[picked], truth[picked])
        agreement = svm.predict(features) * truth
        error = np.clip(weights[agreement < 0].sum() / weights.sum(), 1e-3, 0.499)
        alpha = 0.5 * math.log((1 - error) / error)
        weights, total = weights * np.exp(-alpha * agreement), total + alpha
        gammas = np.full(len(svm.support_), gamma)
        parts.append(
            (svm.support_vectors_, gammas, alpha * svm.dual_coef_[0], alpha * svm.intercept_)
        )
    vectors, gammas, duals, biases = map(np.concatenate, zip(*parts, strict=True))
    return vectors.astype(np.float32), gammas, duals / total, float(biases.sum() / total)
