"""Frame in, hands and intrusions out."""

import copy
import itertools
import time
from collections.abc import Collection

import numpy as np

from .geometry.camera import Camera
from .geometry.frame import Frame
from .io.pictures import checked_picture
from .methods.by_color import ColorFinder
from .methods.guided import HandFinder
from .models.loading import Models
from .output.intrusions import report_intrusions
from .output.margin import whole_mask
from .output.ranging import Ranging, check_geometry
from .result import Hand, Intrusion, Result, Status, Verdict, worst
from .runtime.one_core import one_core
from .scene.cell.cell import Cell
from .scene.cell.watch import People
from .scene.change import Scene, thumbnail
from .scene.depth_supply import DepthSupply
from .scene.light.correction import Correction
from .scene.quality import judge
from .scene.timeline import Timeline
from .settings import Settings
from .tracking.config import TrackerConfig

_COMPILING_SECONDS = 2.0


class HandPipeline:
    """Finds the hands in one camera's frames. The same frames and stamps give the same results."""

    _finder: HandFinder | ColorFinder  # it begins anew with each scene

    def __init__(self, settings: Settings | None = None) -> None:
        self._models = Models(settings or Settings())
        self._config, self._cell = TrackerConfig(), Cell()
        self.adapting = True  # while false, known colors and the background are not learnt again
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
        self._timeline, self._ranging, self._depth = Timeline(), Ranging(), DepthSupply()
        self._correction = Correction()
        self._kind: tuple[tuple[int, ...], bool] | None = None  # the size, and whether guided
        self._scene: Scene | None = None
        if not keep_reference:
            self._cell.use(self._models.stored)
            self._cell.forget()

    def capture_reference(self) -> None:
        """Take the latest frame, with its depth or without, as the empty cell."""
        self._cell.use(self._models.stored)
        self._cell.capture()
        self._depth, self._ranging.has_wrong_units = DepthSupply(), False

    @one_core()
    def process(
        self,
        bgr: np.ndarray,
        stamp_seconds: float,
        depth: np.ndarray | None = None,
        camera: Camera | None = None,
    ) -> Result:
        """`bgr` is uint8 (h, w, 3). With a `camera`, and `depth` in metres, hands get positions."""
        models, bgr = self._models, checked_picture(bgr)
        settings, shape = models.settings, bgr.shape[:2]
        check_geometry(shape, depth, camera)
        now, interval, is_timed = self._timeline.advance(stamp_seconds)
        self._cell.use(models.stored)

        small = as_taken = thumbnail(bgr)
        sight = judge(small, needs_color=settings.method != "guided")
        if settings.illuminant != "none" and sight.state != Status.BLIND:
            bgr = self._correction.apply(settings.illuminant, bgr, small, interval)
            small = thumbnail(bgr)
        frame = Frame(bgr, now, depth=depth, camera=camera)
        scene = self._observe(small, shape, settings.method, sight.state == Status.BLIND)

        hands, people = self._finder.find(frame, models)
        self._ranging.locate(hands, frame, is_timed)
        small_depth, depth_fault = self._depth.check(
            frame,
            small.shape,
            self._cell if settings.fixed_camera else None,
            self._ranging.has_wrong_units,
        )
        intrusions, view_fault = self._find_intrusions(
            frame, as_taken, small_depth, hands, people, sight, interval, models
        )
        hands = [hand for hand in hands if models.zones.keeps(hand, shape)]
        mask = whole_mask(hands, settings.mask_margin, shape)

        scene.learn(self._finder.occupied, interval)
        return Result(mask, hands, worst(sight, view_fault, depth_fault), intrusions)

    def _find_intrusions(
        self,
        frame: Frame,
        small: np.ndarray,
        depth: np.ndarray | None,
        hands: list[Hand],
        people: People,
        sight: Verdict,
        interval: float,
        models: Models,
    ) -> tuple[list[Intrusion], Verdict | None]:
        if sight.state == Status.BLIND or not models.settings.fixed_camera:
            self._cell.skip(interval)
            return [], None
        watched, is_fit = models.zones.watched(small.shape[:2]), sight.state == Status.OK
        change = self._cell.observe(small, depth, people, watched, interval, is_fit, self.adapting)
        intrusions = report_intrusions(change, frame, depth, hands)
        return list(filter(models.zones.in_depth_range, intrusions)), change.fault

    def warm_up(self) -> None:
        """Load the compiled loops, so that no frame is slow.

        The first time after installing they are compiled, which takes seconds. Then every other
        method's are too, so that a later change of method does not stall.
        """
        start = time.monotonic()
        self._rehearse(self.settings)
        if time.monotonic() - start > _COMPILING_SECONDS:
            for method in ("color", "adaboost", "texture_svm"):
                every_step = {"method": method, "illuminant": "both", "mask_margin": 1}
                self._rehearse(self.settings.changed(every_step))

    def _rehearse(self, settings: Settings) -> None:
        from .simulation.scenes import rehearsal

        trial = copy.copy(self)
        trial.configure(settings.changed({"fixed_camera": True, "reference_file": ""}))
        trial._cell = Cell()
        trial.reset()
        for index, view in enumerate(views := list(rehearsal())):
            trial.process(view.bgr, index / 30, view.depth)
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
