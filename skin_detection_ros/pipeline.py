"""Frame in, hands and intrusions out."""

import copy
import itertools
from collections.abc import Collection, Mapping

import numpy as np

from .geometry.camera import Camera, pinhole
from .geometry.frame import Frame
from .io.pictures import checked_picture
from .methods.by_color import ColorFinder
from .methods.guided import HandFinder
from .methods.step import Step
from .methods.surroundings import Surroundings
from .models.loading import Models
from .output.ranging import Ranging, check_geometry
from .result import Result, Status
from .robot.loading import Robot
from .robot.warm_up import warm_up_robot
from .runtime.one_core import one_core
from .scene.change import thumbnail
from .scene.light.correction import Correction
from .scene.quality import judge
from .scene.timeline import Timeline
from .settings import NO_ROBOT, Settings
from .tracking.config import TrackerConfig


class HandPipeline:
    """Finds the hands in one camera's frames. The same frames and stamps give the same results."""

    _finder: HandFinder | ColorFinder  # replaced when the size or the kind of method changes

    def __init__(self, settings: Settings | None = None) -> None:
        self._models = Models(settings or Settings())
        self._config, self._surroundings = TrackerConfig(), Surroundings()
        self.adapting = True  # while false, known colors and the background are not learned again
        self.may_store = True  # while false, a missing `reference_file` is not written
        self.reset()

    @property
    def settings(self) -> Settings:
        return self._models.settings

    def configure(self, settings: Settings, reload: Collection[str] = ()) -> None:
        """Change settings from the next frame on. Thread-safe. An error changes nothing."""
        self._models = Models(settings, self._models, reload)

    def reset(self, keep_reference: bool = False) -> None:
        """Forget every hand and the scene. The next frame gets the full search.

        A reference that has a `reference_file` is always kept.
        """
        self._ids = itertools.count(1)
        self._timeline, self._ranging = Timeline(), Ranging()
        self._correction = Correction()
        self._kind: tuple[tuple[int, ...], bool] | None = None  # the size, and whether guided
        self._surroundings.reset(self._models, keep_reference)

    def capture_reference(self) -> None:
        """Use the latest frame, with its depth if it has any, as the reference."""
        self._surroundings.capture_reference(self._models)
        self._ranging.has_wrong_units = False

    def describe_robot(self, urdf: str) -> None:
        """Give the text of a URDF, which is used unless `robot_description` is set."""
        self._models = Models(self.settings, self._models, urdf=urdf)

    def process_frame(self, frame: Frame) -> Result:
        """`process`, for a frame of a source."""
        model, pose = self.robot.model if self.robot else None, frame.camera_pose
        parent = model.kinematics.root if model else self.settings.upright_frame
        if parent and frame.pose_in:
            pose = frame.pose_in(parent)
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
        moment = self._timeline.advance(stamp_seconds)
        small = raw = thumbnail(bgr)
        quality = judge(small, needs_color=settings.method != "guided")
        if settings.illuminant != "none" and quality.state != Status.BLIND:
            bgr = self._correction.apply(settings.illuminant, bgr, small, moment.interval)
            small = thumbnail(bgr)
        pose = camera_pose if models.camera_pose is None else models.camera_pose
        frame = Frame(bgr, moment.now, depth=depth, camera=camera, joints=joints, camera_pose=pose)
        step = Step(frame, small, raw, moment, quality, models, self.adapting, self.may_store)

        finder = self._finder_for(shape, settings.method == "guided")
        hands, people = finder.find(step)
        self._ranging.locate(hands, frame, moment.is_timed)
        if isinstance(finder, HandFinder):
            finder.read_gestures(step, hands)
        observed = self._surroundings.observe(step, hands, people, self._ranging.has_wrong_units)
        if isinstance(finder, HandFinder):
            finder.learn(observed.occluded, observed.empty, moment.interval)
        return observed.result

    def warm_up(self) -> None:
        """Load the Numba kernels, so that no frame is slow. The first call ever compiles them.

        Those of the color methods are included, so that changing `method` does not stall a node.
        """
        self._run_warm_up(self.settings)
        warm_up_robot()
        for method in ("color", "adaboost", "texture_svm"):
            every_step = {"method": method, "illuminant": "both", "mask_margin": 1}
            self._run_warm_up(self.settings.changed(every_step))

    def _run_warm_up(self, settings: Settings) -> None:
        from .simulation.scenes import warm_up_views

        trial = copy.copy(self)
        trial.configure(
            settings.changed(
                {"fixed_camera": True, "reference_file": "", "robot_description": NO_ROBOT}
            )
        )
        trial._surroundings = Surroundings()
        trial.reset()
        for index, view in enumerate(views := list(warm_up_views())):
            trial.process(view.bgr, index / 30, view.depth, pinhole(192, 144, 170))
        if settings.method != "guided":  # a large image exercises the downscaling kernels
            trial.process(views[0].bgr.repeat(5, axis=0).repeat(5, axis=1), 1.0)

    def _finder_for(self, shape: tuple[int, ...], is_guided: bool) -> HandFinder | ColorFinder:
        if self._kind != (shape, is_guided):
            self._kind, ids = (shape, is_guided), self._ids
            self._finder = HandFinder(ids, self._config) if is_guided else ColorFinder(ids)
        return self._finder
