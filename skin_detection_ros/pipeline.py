"""Frame in, hands out."""

import copy
import itertools
import time
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from .geometry.camera import Camera
from .geometry.frame import Frame
from .io.pictures import checked_picture
from .models.loading import Models
from .output.gestures import Gestures
from .output.hands import report
from .output.margin import whole_mask
from .output.ranging import Ranging, check_geometry
from .result import Hand, Result, Status
from .runtime.one_core import one_core
from .scene.change import Scene, thumbnail
from .scene.light.correction import Correction
from .scene.motion import Motion
from .scene.quality import judge
from .scene.timeline import Timeline
from .settings import Settings
from .tracking import appearance
from .tracking.color_regions import ColorRegions
from .tracking.config import TrackerConfig
from .tracking.tracker import Tracker

_COMPILING_SECONDS = 2.0


class _Found(NamedTuple):
    hands: list[Hand]
    occupied: np.ndarray  # the thumbnail's mask of where the background must not be learnt
    explained: np.ndarray  # the thumbnail's mask of where the hands and their arms cause change


class HandPipeline:
    """Finds the hands in one camera's frames. The same frames and stamps give the same results."""

    # These begin anew with each scene.
    _tracker: Tracker
    _regions: ColorRegions
    _gestures: Gestures
    _motion: Motion

    def __init__(self, settings: Settings | None = None) -> None:
        self._models = Models(settings or Settings())
        self._config = TrackerConfig()
        self.adapting = True  # while false, known colors and the background are not learnt again
        self.reset()

    @property
    def settings(self) -> Settings:
        return self._models.settings

    def configure(self, settings: Settings, reload: Collection[str] = ()) -> None:
        """Change settings from the next frame on, from any thread. An error changes nothing."""
        self._models = Models(settings, self._models, reload)

    def reset(self) -> None:
        """Forget every hand and the scene. The next frame gets the full search."""
        self._ids = itertools.count(1)
        self._timeline, self._ranging = Timeline(), Ranging()
        self._correction = Correction()
        self._kind: tuple[tuple[int, ...], bool] | None = None  # the size, and whether guided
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
        models, bgr = self._models, checked_picture(bgr)
        settings, shape = models.settings, bgr.shape[:2]
        check_geometry(shape, depth, camera)
        now, interval = self._timeline.advance(stamp_seconds)

        small = thumbnail(bgr)
        sight = judge(small, needs_color=settings.method != "guided")
        if settings.illuminant != "none" and sight.state != Status.BLIND:
            bgr = self._correction.apply(settings.illuminant, bgr, small, interval)
            small = thumbnail(bgr)
        frame = Frame(bgr, now, depth=depth, camera=camera)
        scene = self._observe(small, shape, settings.method, sight.state == Status.BLIND)

        find = self._track_hands if settings.method == "guided" else self._segment_color
        hands, occupied, explained = find(frame, scene, models)
        self._ranging.locate(hands, frame)
        hands = [hand for hand in hands if models.zones.keeps(hand, shape)]
        mask = whole_mask(hands, settings.mask_margin, shape)
        watched = models.zones.watched_for_motion(small.shape[:2])
        is_moving = self._motion.is_in(scene, watched, explained, now)

        scene.learn(occupied, interval)
        return Result(mask, hands, sight, unexplained_motion=is_moving)

    def _track_hands(self, frame: Frame, scene: Scene, models: Models) -> _Found:
        tracker, settings = self._tracker, models.settings
        tracker.update(frame, models.detectors, settings.release_time, self._gestures.wanted)
        tracks = tracker.reported
        hands = [report(t, frame.bgr, scene.light, models.masks, scene.is_blind) for t in tracks]
        if settings.gestures:
            self._gestures.read(models.gestures, settings.gesture_hold, frame, tracks, hands)
        else:
            self._gestures = Gestures()
        pixels, arms = tracker.hands, appearance.arms(scene, [t.predicted for t in tracks])
        # Fingers that stretch, what they hold and their shadow lie close round a hand.
        explained = scene.grown(scene.grown(pixels, 4) | arms, 3)
        return _Found(hands, scene.grown(pixels, 2) | arms & ~scene.unchanged, explained)

    def _segment_color(self, frame: Frame, scene: Scene, models: Models) -> _Found:
        hands, skin = self._regions.find(frame.bgr, models.segmenter, models.settings.min_area)
        return _Found(hands, scene.blank(), scene.grown(skin, 2))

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
        trial.configure(settings)
        trial.reset()
        for index, view in enumerate(views := list(rehearsal())):
            trial.process(view.bgr, index / 30)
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
            self._kind, self._motion, self._gestures = kind, Motion(), Gestures()
            self._tracker = Tracker(scene, self._ids, self._config)
            self._regions = ColorRegions(scene, self._ids)
        scene.adapting = self.adapting
        return scene
