"""Frame in, hands and intrusions out."""

import copy
import itertools
import time
from collections.abc import Collection, Mapping

import numpy as np

from .geometry.camera import Camera, pinhole
from .geometry.frame import Frame
from .io.pictures import checked_picture
from .methods.by_color import ColorFinder
from .methods.guided import HandFinder
from .methods.surroundings import Surroundings
from .models.loading import Models
from .output.margin import whole_mask
from .output.ranging import Ranging, check_geometry
from .result import Result, Status
from .robot.loading import Robot
from .robot.rehearsal import rehearse_robot
from .runtime.one_core import one_core
from .scene.change import Scene, thumbnail
from .scene.light.correction import Correction
from .scene.quality import judge
from .scene.timeline import Timeline
from .settings import NO_ROBOT, Settings
from .tracking.config import TrackerConfig

_COMPILING_SECONDS = 2.0


class HandPipeline:
    """Finds the hands in one camera's frames. The same frames and stamps give the same results."""

    _finder: HandFinder | ColorFinder  # it begins anew with each scene

    def __init__(self, settings: Settings | None = None) -> None:
        self._models = Models(settings or Settings())
        self._config, self._surroundings = TrackerConfig(), Surroundings()
        self.adapting = True  # while false, known colors and the background are not learnt again
        self.may_store = True  # while false, a missing `reference_file` is not written
        self.reset()

    @property
    def settings(self) -> Settings:
        return self._models.settings

    def configure(self, settings: Settings, reload: Collection[str] = ()) -> None:
        """Change settings from the next frame on, from any thread. An error changes nothing."""
        self._models = Models(settings, self._models, reload)

    def reset(self, keep_reference: bool = False) -> None:
        """Forget every hand and the scene. The next frame gets the full search.

        A reference that has a `reference_file` is always kept.
        """
        self._ids = itertools.count(1)
        self._timeline, self._ranging = Timeline(), Ranging()
        self._correction = Correction()
        self._kind: tuple[tuple[int, ...], bool] | None = None  # the size, and whether guided
        self._scene: Scene | None = None
        self._surroundings.reset(self._models, keep_reference)

    def capture_reference(self) -> None:
        """Take the latest frame, with its depth or without, as the empty cell."""
        self._surroundings.capture_reference(self._models)
        self._ranging.has_wrong_units = False

    def describe_robot(self, urdf: str) -> None:
        """Give the text of a URDF, which is used unless `robot_description` is set."""
        self._models = Models(self.settings, self._models, urdf=urdf)

    def process_frame(self, frame: Frame) -> Result:
        """`process`, for a frame of a source."""
        model, pose = self.robot.model if self.robot else None, frame.camera_pose
        if model and frame.pose_in:
            pose = frame.pose_in(model.kinematics.root)
        return self.process(frame.bgr, frame.stamp, frame.depth, frame.camera, frame.joints, pose)

    @property
    def robot(self) -> Robot | None:
        return self._models.robot

    @one_core()
    def process(
        self,
        bgr: np.ndarray,
        stamp_seconds: float,
        depth: np.ndarray | None = None,
        camera: Camera | None = None,
        joints: Mapping[str, float] | None = None,
        camera_pose: np.ndarray | None = None,
    ) -> Result:
        """`bgr` is uint8 (h, w, 3). With a `camera`, and `depth` in metres, hands get positions.

        A robot needs its `joints`, and the setting `camera_pose` or that pose as a matrix (4, 4).
        """
        models, bgr = self._models, checked_picture(bgr)
        settings, shape = models.settings, bgr.shape[:2]
        check_geometry(shape, depth, camera)
        now, interval, is_timed = moment = self._timeline.advance(stamp_seconds)

        small = as_taken = thumbnail(bgr)
        sight = judge(small, needs_color=settings.method != "guided")
        if settings.illuminant != "none" and sight.state != Status.BLIND:
            bgr = self._correction.apply(settings.illuminant, bgr, small, interval)
            small = thumbnail(bgr)
        pose = camera_pose if models.camera_pose is None else models.camera_pose
        frame = Frame(bgr, now, depth=depth, camera=camera, joints=joints, camera_pose=pose)
        scene = self._observe(small, shape, settings.method, sight.state == Status.BLIND)

        hands, people = self._finder.find(frame, models)
        self._ranging.locate(hands, frame, is_timed)
        self._surroundings.cell.may_store = self.may_store
        around = self._surroundings.observe(
            frame, as_taken, moment, sight, hands, people, self._ranging, models, self.adapting
        )
        mask = whole_mask(around.hands, settings.mask_margin, shape)

        scene.occluded, scene.empty = around[-2:]
        scene.learn(self._finder.occupied, interval)
        return Result(mask, *around[:-2])

    def warm_up(self) -> None:
        """Load the compiled loops, so that no frame is slow.

        The first time after installing they are compiled, which takes seconds. Then every other
        method's are too, so that a later change of method does not stall.
        """
        start = time.monotonic()
        self._rehearse(self.settings)
        rehearse_robot()
        if time.monotonic() - start > _COMPILING_SECONDS:
            for method in ("color", "adaboost", "texture_svm"):
                every_step = {"method": method, "illuminant": "both", "mask_margin": 1}
                self._rehearse(self.settings.changed(every_step))

    def _rehearse(self, settings: Settings) -> None:
        from .simulation.scenes import rehearsal

        trial = copy.copy(self)
        trial.configure(
            settings.changed(
                {"fixed_camera": True, "reference_file": "", "robot_description": NO_ROBOT}
            )
        )
        trial._surroundings = Surroundings()
        trial.reset()
        for index, view in enumerate(views := list(rehearsal())):
            trial.process(view.bgr, index / 30, view.depth, pinhole(192, 144, 170))
        if settings.method != "guided":  # which reduce a large picture
            trial.process(views[0].bgr.repeat(5, axis=0).repeat(5, axis=1), 1.0)

    def _observe(
        self, small: np.ndarray, shape: tuple[int, ...], method: str, is_blind: bool
    ) -> Scene:
        scene, kind = self._scene, (shape, method == "guided")
        if scene and scene.has_seen and kind == self._kind:
            scene.observe(small, is_blind)
        else:
            scene = self._scene = Scene(small, shape, is_blind)
            self._kind, self._finder = kind, ColorFinder(scene, self._ids)
            if method == "guided":
                self._finder = HandFinder(scene, self._ids, self._config)
        scene.adapting = self.adapting
        return scene
