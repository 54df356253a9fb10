"""Every method's fitted model: those of the user's file, and the shipped ones for the rest."""

from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..io.archive import SHIPPED, Arrays, checked, reading
from .baselines.adaboost import AdaBoost
from .baselines.shapes import Shape
from .baselines.texture import TextureSvm
from .mixture import Mixture
from .model import ColorModel

_READERS: dict[str, Any] = {
    **dict.fromkeys(("skin", "nonskin", "glove"), Mixture),
    **dict.fromkeys(("box", "gaussian", "ellipse", "kl_ellipse"), Shape),
    "adaboost": AdaBoost,
    "texture_svm": TextureSvm,
}
_REMEDY = (
    "Name a file from `skin-detection train` or `calibrate`, or leave color_model empty for the "
    "shipped models."
)


class Glove(NamedTuple):
    table: np.ndarray  # log odds of an enrolled glove's color
    palm: float  # the gloved hand's palm length, as a share of the picture's width


class Catalog:
    def __init__(self, name: str = "") -> None:
        self._own: dict[str, Any] = {}
        if name:
            with reading(Path(name).expanduser(), _REMEDY) as arrays:
                self._own = _parts(arrays)

    def __getitem__(self, part: str) -> Any:
        return self._own[part] if part in self._own else _shipped()[part]

    @cached_property
    def mixtures(self) -> ColorModel:
        return ColorModel(self["skin"], self["nonskin"]) if "skin" in self._own else _mixtures()

    @cached_property
    def glove(self) -> Glove | None:
        if "glove" not in self._own:
            return None
        return Glove(ColorModel(self["glove"], self["nonskin"]).table, self["glove_palm"])

    @cached_property
    def hand_table(self) -> np.ndarray:
        """Log odds of this cell's hands, bare or in an enrolled glove."""
        table = self.mixtures.table
        return np.maximum(table, self.glove.table) if self.glove else table

    @cached_property
    def any_skin_table(self) -> np.ndarray:
        """As `hand_table`, but never under the shipped one, so that no calibration hides a hand."""
        return np.maximum(self.hand_table, _mixtures().table)


def _parts(arrays: Arrays) -> dict[str, Any]:
    parts = {
        name: kind.read(arrays, name)
        for name, kind in _READERS.items()
        if any(key.startswith(f"{name}_") for key in arrays)
    }
    if "glove" in parts:
        parts["glove_palm"] = float(np.clip(checked(arrays, "glove", palm=())[0], 0.01, 1))
    if not parts or ("skin" in parts) != ("nonskin" in parts):
        raise ValueError("it holds no color model")
    return parts


@cache
def _shipped() -> dict[str, Any]:
    with reading(SHIPPED / "color.npz", "Install the package again.") as arrays:
        return _parts(arrays)


@cache
def _mixtures() -> ColorModel:
    return ColorModel(_shipped()["skin"], _shipped()["nonskin"])
