"""The detector's errands: look for palms, verify them, and check the known hands."""

import math
from typing import NamedTuple

import numpy as np

from ..detection.attention import View
from ..detection.detector import Detector
from ..detection.networks import Tone
from ..geometry.crops import Crop
from ..geometry.detection import SIDE, Detection
from ..scene.change import Scene
from ..tracking.memory import Memory
from ..tracking.track import Track

# Log odds that a detection needs.
_AT_A_GLANCE, _ON_THE_MOVE, _NEW, _KNOWN, _WORTH_A_STUDY = 1.5, 0.7, 0.0, -0.5, -2.0
# The full search has been over what has not changed since, and a sweep that goes on for hours
# would sooner or later find a hand in it.
_ON_OLD_BACKGROUND = 2.5
_TONED_AND_STILL = 1.0  # tinted as skin, a gripper is easily taken for a hand


class Job(NamedTuple):
    """One frame, and what to search it with."""

    detector: Detector
    skin: np.ndarray
    bgr: np.ndarray
    now: float


class Lead(NamedTuple):
    """A palm that has yet to be verified."""

    crop: Crop
    tone: Tone
    found_at: float
    glance: Detection | None = None


class Search:
    def __init__(self, scene: Scene, memory: Memory) -> None:
        self._scene, self._memory = scene, memory
        self.leads: list[Lead] = []

    def look(self, job: Job, view: Crop, tone: Tone = None) -> None:
        """Take a quick look at a view, and add its palms to the leads."""
        for palm in job.detector.palms(job.bgr, view, tone, quick=True):
            if not self._memory.is_verified(palm.crop, job.now):
                self.leads.append(Lead(palm.crop, tone, job.now))

    def look_closely(self, job: Job, views: list[View]) -> None:
        """Look at every view, and study every palm at once."""
        palms = [(p, view.tone) for view in views for p in job.detector.palms(job.bgr, *view)]
        tried: dict[bool, list[Crop]] = {False: [], True: []}  # plain and toned
        for (_, crop), tone in sorted(palms, key=lambda item: -item[0].score):
            alike = tried[tone is not None]
            if self._memory.is_verified(crop, job.now) or any(map(crop.resembles, alike)):
                continue
            alike.append(crop)
            if glance := job.detector.glance(job.bgr, crop, tone, job.skin):
                found = job.detector.study(job.bgr, glance, job.skin, full=True)
                self._offer(job, found, _NEW + _TONED_AND_STILL * (tone is not None))

    def follow_lead(self, job: Job, is_new: bool = False) -> None:
        """Glance at the first lead. If that leaves doubt, it comes round again for a study.

        What `is_new` in the scene needs less, as few things that move look like a hand.
        """
        lead = self.leads.pop(0)
        if lead.glance:
            self._offer(job, job.detector.study(job.bgr, lead.glance, job.skin), _NEW)
        elif glance := job.detector.glance(job.bgr, lead.crop, lead.tone, job.skin):
            is_hand = self._offer(job, glance, _ON_THE_MOVE if is_new else _AT_A_GLANCE)
            if not is_hand and glance.odds > _WORTH_A_STUDY:
                self.leads.append(lead._replace(glance=glance))
        self.leads = [one for one in self.leads if not self._memory.is_verified(one.crop, job.now)]

    def check(self, job: Job, track: Track) -> None:
        """Verify a track where it should be. After each failure, look around it instead."""
        if track.failures % 2:
            turned = track.crop.angle + track.failures // 2 % 4 * math.pi / 2
            around = track.crop._replace(size=1.8 * track.crop.size, angle=turned)
            self.look(job, around, track.tone)
        elif found := job.detector.glance(job.bgr, track.landmark_crop(), track.tone, job.skin):
            needed = _AT_A_GLANCE if track.is_lost or track.landmarks is None else _KNOWN
            is_own = self._memory.owner(found, job.now) in (track, None)
            if found.odds >= needed and is_own and not self._memory.is_a_part(found, track):
                self._memory.accept(found, track, job.now)
                return
        track.checked_at, track.failures = job.now, track.failures + 1

    def _offer(self, job: Job, found: Detection | None, needed: float) -> bool:
        """Whether the detection is a hand. If so, the memory has it now."""
        if found is None:
            return False
        owner = self._memory.owner(found, job.now)
        if owner is None:
            old = self._scene.sample(self._scene.unchanged, found.crop, SIDE)[found.outline > 0]
            needed += _ON_OLD_BACKGROUND * (np.count_nonzero(old > 127) > 0.8 * old.size)
        elif owner.verified_at == job.now or self._memory.is_a_part(found, owner):
            return True
        elif not owner.is_lost and owner.landmarks is not None:
            needed = _NEW
        if found.odds >= needed:
            self._memory.accept(found, owner, job.now)
        return found.odds >= needed
