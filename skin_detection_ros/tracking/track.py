"""One hand over time: its outline and colors from the last check, carried along between checks."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from ..color.palette import Palette
from ..geometry import skeleton
from ..geometry.crops import Crop
from ..geometry.detection import SIDE, Detection
from ..result import HandState
from ..scene.change import Scene
from .evidence import prior, tally, votes

VERIFIED_SECONDS = 0.5
_SEARCH = 112  # of the sample that is searched for the hand, at the outline's scale
_HIDDEN = 0.5  # the vote of a pixel that another hand covers; a sure one of this hand's votes 1
_SLACK = 0.3  # palm lengths by which fingers may have left a stale outline
_REACH = 0.7  # palm lengths within which new things in the hand's colors are its fingers
_LEAST_SUPPORT = 0.25  # of the outline's visible part must still look like the hand
_LEAST_AREA = 0.03  # palm lengths squared: a fingertip
_ROWS, _COLUMNS = np.indices((SIDE, SIDE), np.float32)
_STEPS = np.arange((SIDE - _SEARCH) // 4, (_SEARCH - SIDE) // 4 + 1, dtype=np.float32)
_SQUARED_STEPS = _STEPS**2 + _STEPS[:, None] ** 2


def forearm(wrist: np.ndarray, palm: float) -> np.ndarray:
    """The pixels of an outline where the forearm may be."""
    return (wrist[1] - 0.1 * palm < _ROWS) & (np.abs(_COLUMNS - wrist[0]) < 0.7 * palm)


@dataclass(eq=False)
class Track:
    id: int
    crop: Crop  # the hand stands upright in it
    outline: np.ndarray  # (SIDE, SIDE), log odds
    palm: float  # pixels
    wrist: np.ndarray  # (2,), in the outline
    seen_at: float
    palette: Palette
    tone: np.ndarray | None  # the color that the networks must be shown as skin
    confidence: float = 0.5
    landmarks: np.ndarray | None = None  # None until it is first verified
    pixels_a_metre: float | None = None
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))  # pixels a second
    verified_at: float = -math.inf
    checked_at: float = -math.inf
    failures: int = 0  # checks in a row that did not see it
    is_sure: bool = False  # whether some check left no doubt that it is a hand
    is_enrolled: bool = False  # whether it has a calibrated glove's color
    detection: Detection | None = None  # of the last check that saw it
    wants_check: bool = False
    is_lost: bool = False
    is_hidden: bool = False  # mostly under another hand
    staleness: float = 0.0  # 0 to 1: how much the hand has moved since its outline was drawn
    visible_share: float = 1.0  # of the outline, inside the picture
    on_trial_until: float = math.inf  # a doubtful hand that gives no further sign is dropped then
    footprint: np.ndarray | int = 0  # the thumbnail's mask of where it is seen

    def __post_init__(self) -> None:
        self._set_outline(self.outline)
        self._origin = self.crop.center
        self.prior = self.outline  # in this frame: loosened, and with the scene's evidence

    def state(self, now: float) -> HandState:
        if self.is_lost:
            return HandState.PREDICTED
        is_fresh = not self.failures and now - self.verified_at <= VERIFIED_SECONDS
        return HandState.VERIFIED if is_fresh else HandState.HELD

    @property
    def color_weight(self) -> float:
        """Color counts for more as the outline goes stale."""
        return 0.5 + 0.5 * self.staleness

    def landmark_crop(self) -> Crop:
        if self.landmarks is None:
            return self.crop._replace(size=1.1 * self.crop.size)
        return skeleton.landmark_crop(self.landmarks)

    def arm(self, length: float, spread: float) -> np.ndarray:
        """The corners (4, 2) of a wedge from the wrist backward. `length` is in palm lengths."""
        wide = 0.6 + spread * length
        corners = np.array([(-0.6, -0.2), (0.6, -0.2), (wide, length), (-wide, length)])
        return self.crop.to_picture(self.wrist + corners * self._unit, SIDE)

    def follow(
        self, bgr: np.ndarray, scene: Scene, taken: np.ndarray, now: float, interval: float
    ) -> None:
        """Move to where the hand's colors best fill its outline, or coast if they are nowhere.

        `taken` is the thumbnail's mask of the hands that have a better claim.
        """
        step = self.velocity * min(interval, 0.1)
        search = self.crop.moved(step)._replace(size=self.crop.size * _SEARCH / SIDE)
        color = self.palette.evidence(search.sample(bgr, _SEARCH), scene.light)
        facts = cv2.merge([scene.unchanged, scene.foreground, scene.moving, taken])
        facts = scene.sample(facts, search, _SEARCH)
        visible = search.visible(bgr.shape, _SEARCH)
        center = self._best_center(votes(color, facts, visible, _HIDDEN * self.is_sure))

        x, y = np.rint(center - (SIDE - 1) / 2).astype(int)
        facts, visible = facts[y : y + SIDE, x : x + SIDE], visible[y : y + SIDE, x : x + SIDE]
        color = cv2.getRectSubPix(color, (SIDE, SIDE), tuple(center))
        seen, support, hidden, stirred = tally(self.outline, self._loose, color, facts, visible)
        needed = _LEAST_SUPPORT * (2 if self.is_lost else 1)  # or it would latch on to anything
        self.is_lost = support <= max(needed * seen, _LEAST_AREA * self._unit**2)
        self.is_hidden = hidden > 0.5 * seen
        if self.is_lost:
            self._coast(step, bgr.shape)
            return

        shift = search.to_picture(center, _SEARCH) - self.crop.center
        self._move(shift)
        self.velocity = 0.3 * self.velocity + 0.7 * shift / interval
        self.seen_at, self.visible_share = now, self._share_in(visible)
        self.staleness = min(self.staleness + 3 * stirred / seen, 1.0)
        self.prior = prior(self.outline, self._loose, self._reaching, facts, self.staleness)
        hand = (self.prior + self.color_weight * color > 0) & visible
        self.footprint = scene.paste(self.crop, hand.view(np.uint8) * np.uint8(255))
        if self.landmarks is not None and math.dist(self.crop.center, self._origin) > self.palm:
            self.on_trial_until = math.inf  # a false alarm in the scenery does not travel
        is_unguided = self.failures or self.landmarks is None
        if is_unguided and stirred > 0.03 * seen and hidden < 0.2 * seen:
            self._reshape(hand, visible)

    def lose_sight(self) -> None:
        self.is_lost, self.velocity = True, np.zeros(2)
        self.prior, self.footprint = self.outline, 0

    def _set_outline(self, outline: np.ndarray) -> None:
        self.outline, self.inside = outline, cv2.compare(outline, 0.0, cv2.CMP_GT)
        self._unit = float(self.palm * SIDE / self.crop.size)  # a palm length in the outline
        distance = cv2.distanceTransform(~self.inside, cv2.DIST_L2, 3) / self._unit
        past_wrist = (_ROWS - float(self.wrist[1])) / self._unit

        def wall(reach: float, wrist: float) -> np.ndarray:
            return np.clip(30 * np.maximum(distance - reach, past_wrist - wrist), 0, 12)

        self._loose = np.clip(outline, -1.5, 1.5) - wall(_SLACK, 0.1)
        self._reaching = -1.8 - wall(_REACH, -0.3)
        ring = (distance > 0.08) & (distance < _SLACK) & (past_wrist < 0)
        sure = outline > 0.5
        template = (sure - 0.5 * ring).astype(np.float32) * np.float32(4 / max(sure.sum(), 1))
        self._template = cv2.resize(template, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

    def _best_center(self, voted: np.ndarray) -> np.ndarray:
        """Where (x, y) in the search sample the outline fits best. A long way counts against."""
        half = cv2.resize(voted, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        fit = cv2.matchTemplate(half, self._template, cv2.TM_CCORR)
        fit -= _SQUARED_STEPS * (0.8 / self._unit**2)
        x, y = cv2.minMaxLoc(fit)[3]
        peak = np.array([x, y], float)
        for axis, (line, at) in enumerate(((fit[y], x), (fit[:, x], y))):
            if 0 < at < len(line) - 1:  # the top of a parabola through three points
                before, top, after = line[at - 1 : at + 2].tolist()
                peak[axis] += (after - before) / (2 * (2 * top - before - after) + 1e-9)
        return 2 * peak + (SIDE - 1) / 2

    def _reshape(self, hand: np.ndarray, visible: np.ndarray) -> None:
        """With no landmarks to go by, let the outline follow the pixels."""
        blend = 0.5 * np.clip(self.outline, -3, 3) + np.where(
            hand, np.float32(1.5), np.float32(-1.5)
        )
        outline = np.where(visible, blend, self.outline)
        if np.count_nonzero(outline > 0.5) > 3 * _LEAST_AREA * self._unit**2:
            self._set_outline(outline)

    def _coast(self, step: np.ndarray, shape: tuple[int, ...]) -> None:
        share = self._share_in(self.crop.moved(step).visible(shape, SIDE))
        if share > 0.9 or self.visible_share < 0.9:  # only a hand at the edge may coast out
            self._move(step)
            self.visible_share = share
        self.velocity = self.velocity * (0.95 if self.is_hidden else 0.7)
        self.prior, self.footprint = self.outline, 0

    def _share_in(self, visible: np.ndarray) -> float:
        """What has never been seen is at 0 in the outline, and counts as hand."""
        whole = self.outline >= 0
        return float(np.count_nonzero(visible & whole) / (np.count_nonzero(whole) or 1))

    def _move(self, shift: np.ndarray) -> None:
        self.crop = self.crop.moved(shift)
        if self.landmarks is not None:
            self.landmarks = self.landmarks + shift
