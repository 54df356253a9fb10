"""What the pipeline loads and derives from its settings. It does not change from frame to frame."""

import math
from collections.abc import Callable, Collection
from typing import Any

from ..color.baselines.patches import PatchSegmenter
from ..color.segmenter import RefiningSegmenter, Segmenter, TableSegmenter
from ..color.table import tabulate
from ..detection.detectors import Detectors, Networks
from ..geometry.pose import pose_matrix
from ..gesture.model import GestureModel, load_gesture_model
from ..output.masks import MaskSettings
from ..output.zones import Zones
from ..robot.loading import Robot, load_robot
from ..scene.cell.cell import Stored
from ..scene.cell.reference import load_reference
from ..settings import Settings
from .catalog import Catalog


class Models:
    detectors: Detectors  # for `guided`
    segmenter: Segmenter  # for every other method

    def __init__(
        self,
        settings: Settings,
        old: "Models | None" = None,
        reload: Collection[str] = (),
        urdf: str | None = None,
    ) -> None:
        """Everything is loaded now, so that a bad file is refused before it is in use.

        Files that `old` has loaded are not read again, unless `reload` names their setting.
        `urdf` is the latest on the topic robot_description, if that has changed.
        """
        self.settings = settings
        self._files: dict[tuple[str, str], Any] = {
            (name, path): loaded
            for (name, path), loaded in (old._files if old else {}).items()
            if getattr(settings, name) == path and name not in reload
        }
        self.zones = Zones(settings)
        confirm = math.log(settings.confirm_threshold)
        self.levels = min(math.log(settings.pending_threshold), confirm), confirm
        self.catalog: Catalog = self._load("color_model", Catalog)
        self.gestures: GestureModel = self._load("gesture_model", load_gesture_model)
        self.stored: Stored = self._load("reference_file", lambda p: Stored(p, load_reference(p)))
        self._urdf: str = (old._urdf if old else "") if urdf is None else urdf
        self._robot_key: tuple = (
            settings.robot_description,
            settings.robot_tool,
            settings.robot_description or self._urdf,
        )
        is_same = old and old._robot_key == self._robot_key and "robot_description" not in reload
        self.robot: Robot | None = (
            old.robot if old and is_same else load_robot(settings, self._urdf)
        )
        pose = settings.pose()
        self.camera_pose = None if pose is None else pose_matrix(pose)
        if settings.method == "guided":
            networks, skin = self._load("model_dir", Networks), self.catalog.any_skin_table
            self.detectors = Detectors(
                networks.follower,
                networks.landmarker,
                networks.verifier,
                skin,
                self.catalog.exemplars,
            )
            self.masks = MaskSettings(skin, self.levels, settings.include_forearm)
        elif settings.method == "color":
            self.segmenter = RefiningSegmenter(self.catalog.hand_table, *self.levels)
        elif settings.method in ("adaboost", "texture_svm"):
            self.segmenter = PatchSegmenter(
                self.catalog[settings.method], self.catalog.mixtures.gate, confirm
            )
        else:
            self.segmenter = TableSegmenter(
                tabulate(self.catalog[settings.method].log_odds), confirm
            )

    def _load(self, name: str, loader: Callable[[str], Any]) -> Any:
        key = name, getattr(self.settings, name)
        if key not in self._files:
            self._files[key] = loader(key[1])
        return self._files[key]
