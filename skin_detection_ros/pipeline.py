"""Frame in, hands out."""

import copy
import itertools
import time
from collections.abc import Collection

import numpy as np

from .geometry.camera import Camera
from .io.pictures import checked_picture
from .methods.by_color import ByColor
from .methods.guided import Guided
from .methods.parts import Parts
from .output.margin import whole_mask
from .output.ranging import Ranging, check_geometry
from .result import Result, Status
from .runtime.one_core import one_core
from .scene.change import Scene, thumbnail
from .scene.light.correction import Correction
from .scene.motion import Motion
from .scene.quality import judge
from .scene.timeline import Timeline
from .settings import Settings

_COMPILING_SECONDS = 2.0


class HandPipeline:
    """Finds the hands in one camera's frames. The same frames and stamps give the same results."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._parts = Parts(settings or Settings())
        self.adapting = True  # while false, known colors and the background are not learnt again
        self.reset()

    @property
    def settings(self) -> Settings:
        return self._parts.settings

    def configure(self, settings: Settings, reload: Collection[str] = ()) -> None:
        """Change settings from the next frame on, from any thread. An error changes nothing."""
        self._parts = Parts(settings, self._parts, reload)

    def reset(self) -> None:
        """Forget every hand and the scene. The next frame gets the full search."""
        self._ids = itertools.count(1)
        self._timeline, self._ranging = Timeline(), Ranging()
        self._correction, self._motion = Correction(), Motion()
        self._scene: Scene | None = None

    @one_core()
    def process(
        self,
        bgr: np.ndarray,
        stamp_seconds: float,
        depth: np.ndarray | None = None,
        camera: Camera | None = None,
    ) -> Result:
        """`bgr` is uint8 (h, w, 3). With a `camera`, and `depth` in metres, hands get positions."""
        parts, bgr = self._parts, checked_picture(bgr)
        settings, shape = parts.settings, bgr.shape[:2]
        check_geometry(shape, depth, camera)
        moment = self._timeline.advance(stamp_seconds)

        small = thumbnail(bgr)
        sight = judge(small, needs_color=settings.method != "guided")
        if settings.illuminant != "none" and sight.state != Status.BLIND:
            bgr = self._correction.apply(settings.illuminant, bgr, small, moment.interval)
            small = thumbnail(bgr)
        scene = self._observe(small, shape, settings.method, sight.state == Status.BLIND)
        found = self._method.find(parts, bgr, moment)
        self._ranging.locate(found.hands, depth, camera, moment.now)
        hands = [hand for hand in found.hands if parts.zones.keeps(hand, shape)]
        mask = whole_mask(hands, settings.mask_margin, shape)
        unexplained = parts.zones.watched_for_motion(small.shape[:2]) & ~found.explained
        is_moving = self._motion.is_in(scene, unexplained, moment.now)
        scene.learn(found.occupied, moment.interval)
        return Result(mask, hands, sight, unexplained_motion=is_moving)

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

        trial, (first, *views) = copy.copy(self), rehearsal()
        trial.configure(settings)
        trial.reset()
        # A frame that follows a blind one gets a short search, which runs the same loops.
        trial._observe(thumbnail(first.bgr), first.depth.shape, settings.method, is_blind=False)
        for index, bgr in enumerate([0 * first.bgr, *(view.bgr for view in views)]):
            trial.process(bgr, index / 30)
        if settings.method != "guided":  # which reduce a large picture
            trial.process(first.bgr.repeat(5, axis=0).repeat(5, axis=1), 1.0)

    def _observe(
        self, small: np.ndarray, shape: tuple[int, ...], method: str, is_blind: bool
    ) -> Scene:
        kind, scene = Guided if method == "guided" else ByColor, self._scene
        if scene and scene.has_seen and scene.shape == shape and isinstance(self._method, kind):
            scene.observe(small, is_blind)
        else:
            scene = self._scene = Scene(small, shape, is_blind)
            self._method: Guided | ByColor = kind(scene, self._ids)
        scene.adapting = self.adapting
        return scene
