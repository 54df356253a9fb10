"""Which errand a frame gets: the full search for a first frame, and mostly none after that.

A network call takes several times as long as all the rest of a frame's work. So frames with a
call are paid for from a credit, and the more urgent an errand, the lower it may run the credit.
"""

import itertools
from collections.abc import Iterator

import cv2
import numpy as np

from ..color.table import look_up
from ..detection.attention import SWEEP_ZOOM, Attention, Spot, View, first_views, survey
from ..detection.networks import Tone, unlike_skin
from ..geometry.crops import Crop
from ..scene.change import Scene
from ..tracking.memory import Memory
from ..tracking.track import VERIFIED_SECONDS, Track
from .search import Job, Search

_INCOME, _LEAST_CREDIT, _MOST_CREDIT = 0.38, -5.0, 10.0
_FOR_LEAD, _FOR_ENTRY, _FOR_CHECK, _FOR_SEARCH, _FOR_FRESH, _FOR_DOUBT = -3, -1, 1, 2, 5, 8
_CHECK_SECONDS, _SEARCH_SECONDS = 0.32, 0.23
_SLOW_FRAME = 0.09  # seconds; a camera this slow leaves time for a call in every frame
_MOST_ERRANDS = 4  # in one frame of a very slow camera
ZOOMED_SKIN, ZOOMED_VIVID = 4, 2  # regions that the full search zooms in on


class Schedule:
    def __init__(self, scene: Scene, memory: Memory) -> None:
        self._scene, self._memory = scene, memory
        self._attention = Attention(scene.shape, scene.small.shape)
        self._search = Search(scene, memory)
        self._owed: list[Crop] = []  # views to look at as soon as there is time
        self._credit = _MOST_CREDIT
        self._searched_at = 0.0
        self._searches = itertools.cycle(["sweep", "skin", "sweep", "change", "sweep", "vivid"])

    def everywhere(self, job: Job) -> None:
        """The full search."""
        self._search.look_closely(job, first_views(job.bgr.shape))
        spots = [
            *itertools.islice(self._still_spots(job, "skin"), ZOOMED_SKIN),
            *itertools.islice(self._still_spots(job, "vivid"), ZOOMED_VIVID),
        ]
        self._search.look_closely(job, [View(spot.view, self._tone(spot)) for spot in spots])

    def afresh(self, job: Job) -> None:
        """After the view has changed: the whole picture now, and its tiles over the next frames."""
        whole, *self._owed = survey(job.bgr.shape, SWEEP_ZOOM)
        self._search.leads.clear()
        self._search.look_closely(job, [View(whole)])

    def step(self, job: Job, explained: np.ndarray, interval: float) -> None:
        """Do whatever is most in doubt. `explained` is the thumbnail's mask of known hands."""
        self._attention.rest(interval)
        job.detector.rest()
        oldest = job.now - max(0.4, 3 * interval)
        self._search.leads = [lead for lead in self._search.leads if lead.found_at > oldest]
        errands = min(int(interval / _SLOW_FRAME), _MOST_ERRANDS)
        self._credit += errands or _INCOME
        for _ in range(errands or 1):
            self._credit -= self._work(job, explained, hurry=not errands)
        self._credit = min(max(self._credit, _LEAST_CREDIT), _MOST_CREDIT)

    def _work(self, job: Job, explained: np.ndarray, hurry: bool) -> bool:
        """Whether there was any to do."""
        credit, search = self._credit, self._search
        beside = self._scene.grown(explained, 4)
        change = (self._scene.moving | self._scene.foreground) & ~explained
        spot = next(self._attention.spots(change, self._least_view(), known=beside), None)
        tracks = sorted(self._memory.tracks, key=lambda track: track.checked_at)
        due = [t for t in tracks if job.now - t.checked_at > _CHECK_SECONDS]
        doubtful = [t for t in tracks if (t.is_lost or t.staleness == 1) and t.failures < 4]
        searches_due = (job.now - self._searched_at) / _SEARCH_SECONDS
        is_late = bool(due) and job.now - due[0].checked_at > VERIFIED_SECONDS - 0.1

        if searches_due > 4:  # the sweep goes on, whatever else happens
            self._routine_search(job, spot)
        elif spot and spot.is_entering and credit >= _FOR_ENTRY:
            self._meet(job, spot)
        elif (wanting := [t for t in tracks if t.wants_check]) and credit >= _FOR_ENTRY:
            self._check(job, wanting)
        elif search.leads and credit >= _FOR_LEAD:
            search.follow_lead(job)
        elif is_late and credit >= _FOR_LEAD:
            self._check(job, due)
        elif spot and spot.is_fresh and credit >= _FOR_DOUBT:
            self._meet(job, spot)
        elif due and credit >= _FOR_CHECK:
            self._check(job, due)
        elif self._owed:
            search.look(job, self._owed.pop(0))
        elif searches_due > 1 and credit >= _FOR_SEARCH:
            self._routine_search(job, spot)
        elif spot and spot.is_fresh and credit >= _FOR_FRESH:
            self._look_at(job, spot)
        elif doubtful and credit >= _FOR_FRESH:
            self._check(job, doubtful)
        elif searches_due > 0.5 and credit >= _FOR_DOUBT:
            self._routine_search(job, spot)
        else:
            return False
        while search.leads and not hurry:
            search.follow_lead(job)
        return True

    def _meet(self, job: Job, spot: Spot) -> None:
        """Look at something new and, if it may be an unreported hand, verify it now."""
        search = self._search
        older, search.leads = search.leads, []
        self._look_at(job, spot)
        if search.leads and not self._memory.is_near(search.leads[0].crop):
            search.follow_lead(job, is_new=True)
        search.leads += older[-2:]

    def _check(self, job: Job, tracks: list[Track]) -> None:
        first, *others = tracks
        is_quick = first.failures % 2 == 0
        self._search.check(job, first)
        if (
            is_quick and sum(track.is_sure for track in self._memory.tracks) > 3
        ):  # one a frame would fall behind
            for track in [other for other in others if other.failures % 2 == 0][:1]:
                self._search.check(job, track)

    def _routine_search(self, job: Job, changed: Spot | None) -> None:
        self._searched_at, kind = job.now, next(self._searches)
        spot = changed if kind == "change" else next(self._still_spots(job, kind), None)
        if spot:
            self._look_at(job, spot)
        else:
            self._search.look(job, next(self._attention.sweep))

    def _look_at(self, job: Job, spot: Spot) -> None:
        self._attention.looked(spot)
        self._search.look(job, spot.view, self._tone(spot))

    def _tone(self, spot: Spot) -> Tone:
        return unlike_skin(spot.color(self._scene.small, self._scene.background))

    def _least_view(self) -> float:
        """A hand that comes in shows only its fingers, so its view must be larger than they ask."""
        sizes = [1.6 * track.crop.size / max(self._scene.shape) for track in self._memory.tracks]
        return min(max(min(sizes, default=0.45), 0.25), 0.7)

    def _still_spots(self, job: Job, kind: str) -> Iterator[Spot]:
        """Regions that no known hand explains, of `skin` color or of a glove's `vivid` one."""
        if kind == "sweep":
            return iter(())
        small = self._scene.small
        mask = (look_up(job.skin, small) > 0.6).view(np.uint8)
        if kind == "vivid":
            hsv = cv2.cvtColor(small, cv2.COLOR_BGR2HSV)
            mask = cv2.inRange(hsv, (25, 80, 60), (165, 255, 255)) & (1 - mask)
        mask &= ~self._scene.grown(self._memory.hands(), 1)
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
        return self._attention.spots(mask, least_view=0.25, largest=0.6)
