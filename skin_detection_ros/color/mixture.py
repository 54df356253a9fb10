"""Gaussian mixtures over RGB with full covariances, and their fit by EM."""

import csv
from typing import NamedTuple

import numpy as np

from ..io.archive import SHIPPED, Arrays, checked

MAX_COMPONENTS = 256
JONES_REHG = SHIPPED / "jones_rehg_gmm.csv"
_ROWS, _COLUMNS = np.triu_indices(3)


class Mixture(NamedTuple):
    weights: np.ndarray  # (k,)
    means: np.ndarray  # (k, 3), RGB
    covariances: np.ndarray  # (k, 3, 3)

    @staticmethod
    def read(arrays: Arrays, prefix: str) -> "Mixture":
        parts = checked(arrays, prefix, weights=("k",), means=("k", 3), covariances=("k", 3, 3))
        if len(parts[0]) > MAX_COMPONENTS or (parts[0] <= 0).any():
            raise ValueError(f"{prefix}_weights are not 1 to {MAX_COMPONENTS} positive numbers")
        if (np.linalg.eigvalsh(parts[2]) <= 1e-6).any():
            raise ValueError(f"{prefix}_covariances are not positive definite")
        return Mixture(*(part.astype(float) for part in parts))

    def joined(self, other: "Mixture", share: float) -> "Mixture":
        """Both mixtures' components in one mixture, in which `other` has the weight `share`."""
        ours = self._replace(weights=self.weights * (1 - share))
        theirs = other._replace(weights=other.weights * share)
        return Mixture(*map(np.concatenate, zip(ours, theirs, strict=True)))

    def component(self, rgb: np.ndarray) -> np.ndarray:
        """Colors (n, 3) to the likeliest component of each (n,)."""
        return _posterior(self, _monomials(rgb))[0].argmax(axis=0)

    def log_density(self, rgb: np.ndarray) -> np.ndarray:
        """Colors (n, 3) to log densities (n,)."""
        return _posterior(self, _monomials(rgb))[1]


def jones_rehg(kind: str) -> Mixture:
    """The diagonal `skin` or `nonskin` mixture published by Jones and Rehg (IJCV 2002)."""
    with JONES_REHG.open(newline="") as file:
        rows = np.array([row[1:] for row in csv.reader(file) if row[0] == kind], dtype=float)
    return Mixture(rows[:, 0] / rows[:, 0].sum(), rows[:, 1:4], rows[:, 4:, None] * np.eye(3))


def fit(
    start: Mixture,
    rgb: np.ndarray,
    counts: np.ndarray,
    tolerance: float = 1e-3,
    max_steps: int = 200,
    variance_floor: float = 4.0,
) -> tuple[Mixture, list[float]]:
    """Run EM on colors (n, 3) that occur `counts` (n,) times each.

    Returns the mixture and the mean log-likelihood of a pixel before each step. It stops when
    that gains less than `tolerance`. `variance_floor` is added to each covariance's diagonal.
    """
    monomials = _monomials(rgb)
    shares = counts / counts.sum()
    mixture = start
    history: list[float] = []
    for _ in range(max_steps):
        responsibilities, log_density = _posterior(mixture, monomials)
        history.append(float(shares @ log_density))
        mixture = _from_moments((responsibilities * shares) @ monomials.T, variance_floor)
        if len(history) > 1 and history[-1] - history[-2] < tolerance:
            break
    return mixture, history


def _monomials(rgb: np.ndarray) -> np.ndarray:
    """(10, n): 1, x and the upper triangle of x x'.

    A Gaussian's log density is linear in these and its moments are their sums, so each half of
    an EM step is one matrix product.
    """
    x = np.asarray(rgb, dtype=float).T
    return np.vstack([np.ones(x.shape[1]), x, x[_ROWS] * x[_COLUMNS]])


def _posterior(mixture: Mixture, monomials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Responsibilities (k, n) and log densities (n,)."""
    cholesky = np.linalg.cholesky(mixture.covariances)
    whitening = np.linalg.inv(cholesky)
    precision = whitening.transpose(0, 2, 1) @ whitening
    linear = np.einsum("kij,kj->ki", precision, mixture.means)
    constant = (
        np.log(mixture.weights)
        - np.log(np.einsum("kii->ki", cholesky)).sum(axis=1)
        - 1.5 * np.log(2 * np.pi)
        - 0.5 * (linear * mixture.means).sum(axis=1)
    )
    quadratic = -precision[:, _ROWS, _COLUMNS] * np.where(_ROWS == _COLUMNS, 0.5, 1.0)
    joint = np.column_stack([constant, linear, quadratic]) @ monomials
    peak = joint.max(axis=0)
    joint -= peak
    np.exp(np.maximum(joint, -200.0, out=joint), out=joint)  # the floor avoids slow denormals
    total = joint.sum(axis=0)
    joint /= total
    return joint, peak + np.log(total)


def _from_moments(moments: np.ndarray, variance_floor: float) -> Mixture:
    """The mixture whose components have these weighted sums (k, 10) of the monomials."""
    mass = moments[:, 0]
    means = moments[:, 1:4] / mass[:, None]
    second = np.empty((len(mass), 3, 3))
    second[:, _ROWS, _COLUMNS] = second[:, _COLUMNS, _ROWS] = moments[:, 4:] / mass[:, None]
    covariances = second - means[:, :, None] * means[:, None, :] + variance_floor * np.eye(3)
    return Mixture(mass / mass.sum(), means, covariances)
