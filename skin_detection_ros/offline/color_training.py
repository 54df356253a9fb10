"""From labelled images to the arrays of any method's model."""

from collections.abc import Iterable

import numpy as np

from ..color.baselines.adaboost import UNFITTED, fit_adaboost
from ..color.baselines.patches import sample_patches
from ..color.baselines.shapes import fit_shape
from ..color.baselines.texture import Texture, TextureSvm, fit_svms
from ..color.model import ColorModel
from ..color.table import bin_centers
from ..io.archive import Arrays, named
from ..io.pictures import HAND
from .color_counts import ColorCounts

Pictures = Iterable[tuple[np.ndarray, np.ndarray]]  # BGR and labels


def count_colors(pictures: Pictures) -> ColorCounts:
    counts = ColorCounts()
    for bgr, labels in pictures:
        counts.add(bgr[labels == HAND], is_skin=True)
        counts.add(bgr[labels == 0], is_skin=False)
    return counts


def train_shape(method: str, counts: ColorCounts) -> Arrays:
    counts.check()
    return named(method, fit_shape(method, bin_centers(), counts.skin, counts.nonskin))


def train_adaboost(pictures: Pictures, colors: ColorModel, cost: float) -> Arrays:
    return named("adaboost", fit_adaboost(*sample_patches(pictures, UNFITTED, colors.gate), cost))


def train_texture_svm(pictures: Pictures, colors: ColorModel, rounds: int) -> Arrays:
    texture = Texture(colors.skin.joined(colors.nonskin, 0.5))
    svms = fit_svms(*sample_patches(pictures, texture, colors.gate), rounds)
    return TextureSvm(texture.mixture, *svms).arrays("texture_svm")
