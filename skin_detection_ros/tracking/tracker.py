"""The tracker: predict, detect, associate, search and verify, then update each track's state."""

import math
from collections.abc import Collection, Iterator
from functools import partial

import cv2

from ..color.table import look_up
from ..detection import search
from ..detection.detectors import Detectors
from ..detection.follower import CONTEXT, FOLLOW_SIDE
from ..detection.heat_map import HeatMap
from ..detection.observation import Observation, distinct, is_same, with_skeleton
from ..geometry import skeleton
from ..geometry.crops import Crop, angle_of
from ..geometry.frame import Frame
from ..scene.change import Scene, dilated
from . import appearance, belief, evidence, kalman
from .appearance import Snapshot
from .association import is_part_of, match
from .config import TrackerConfig
from .scheduler import Scheduler, Task
from .states import State, next_state
from .track import Track
from .verification import staged, verdict


class Tracker:
    def __init__(self, scene: Scene, ids: Iterator[int], config: TrackerConfig) -> None:
        self.tracks: list[Track] = []
        self.hands = scene.blank()  # the thumbnail's mask of the confirmed hands
        self._scene, self._ids, self._config = scene, ids, config
        self._search_map = search.SearchMap(scene.shape, scene.small.shape)
        self._scheduler = Scheduler(config)
        self._checks: dict[Track, Iterator[None]] = {}  # the verifications under way
        self._survey: Iterator[None] | None = None  # the survey under way
        self._now = self._surveyed_at = self._moved_at = math.nan

    @property
    def reported(self) -> list[Track]:
        return sorted((t for t in self.tracks if t.state.is_reported), key=lambda track: track.id)

    def update(
        self, frame: Frame, detectors: Detectors, release_time: float, posed: Collection[int] = ()
    ) -> None:
        """Call after `Scene.observe`. Tracks whose ids are in `posed` get new landmarks now."""
        interval = 0.0 if math.isnan(self._now) else frame.stamp - self._now
        self._frame, self._now = frame, frame.stamp
        self._detectors, self._release_time = detectors, release_time
        if self._scene.is_blind:  # without evidence, no track ends and no timer advances
            return
        self._predict(interval)
        spent = self._follow(self.reported)
        if self._scene.is_new_view:
            self._full_search()
        else:
            self._update_search_map(interval)
            self._scheduler.run(self._tasks, interval, spent)
        self._advance(self.tracks)
        seen = self._in(State.CONFIRMED)
        self.hands = appearance.footprints(self._scene, [track.seen for track in seen])
        for track in seen:
            if track.id in posed or self._scene.is_new_view:
                self._find_pose(track)
            if track.posed_at == self._now:
                self._learn(track)
            elif track.changed_at == self._now and self._has_new_colors(track):
                self._learn_colors(track, track.seen)

    def _in(self, *states: State) -> list[Track]:
        return [track for track in self.tracks if track.state in states]

    def _predict(self, interval: float) -> None:
        config = self._config
        for track in self.tracks:
            if track.state != State.REJECTED:
                track.estimate = kalman.predict(track.estimate, interval, config)
            if track.state == State.OCCLUDED:
                track.unseen_time = max(track.unseen_time - config.arm_credit * interval, 0)
            elif not (track.is_reverified and track.is_checked):
                track.unseen_time += interval
            if not track.state.is_reported:
                track.belief *= math.exp(-interval / config.belief_memory)

    def _follow(self, tracks: list[Track]) -> float:
        """Run the follower on each track whose pixels have changed. Returns the nominal cost."""
        config, bgr, observations, changed = self._config, self._frame.bgr, [], []
        for track in tracks:
            is_still = (
                track.last_snapshot
                and track.last_snapshot.changed_share(bgr) < config.changed_share
            )
            # A hand of the table's color may leave with hardly a change.
            if not is_still or (track.state == State.CONFIRMED and self._is_empty(track.seen)):
                window = self._window(track)
                observations += self._detectors.follower.detect(bgr, window, FOLLOW_SIDE)
                changed.append(track)
            elif track.state in (State.CONFIRMED, State.TENTATIVE):
                self._observe(track, track.seen)
        self._associate(distinct(observations))
        for track in changed:
            if track.state in (State.CONFIRMED, State.TENTATIVE) and track.seen_at < self._now:
                self._carry(track)
            box = track.seen.box if track.seen_at == self._now else track.predicted.box
            track.last_snapshot, track.changed_at = Snapshot.take(bgr, box), self._now
            if track.state.is_reported:
                track.is_checked = False
        return len(changed) * config.follow_cost

    def _window(self, track: Track) -> Crop:
        """The search window, which grows with position uncertainty and after color tracking."""
        box, most = track.estimate.box, self._config.max_widening * track.estimate.size
        widening = most if track.seen.is_coarse and track.palette else track.estimate.deviation
        return box._replace(size=CONTEXT * box.size + min(widening, most))

    def _carry(self, track: Track) -> None:
        """Fall back to color tracking for a hand that the follower has missed."""
        if track.palette is None or track.belief <= 0:
            return
        carried = appearance.carry(self._frame.bgr, self._scene, track.predicted, track.palette)
        is_free = not (self._is_empty(carried) or self._is_known(carried, only_seen=True))
        if is_free and self._has_colors(track, carried):
            self._observe(track, carried._replace(score=self._config.start_score))

    def _associate(self, observations: list[Observation], heat: HeatMap | None = None) -> None:
        """Match confirmed tracks first. Unmatched observations may start new tracks."""
        config = self._config
        for state in State:
            tracks = self._in(state)
            matches = match([track.estimate for track in tracks], observations, config)
            if heat and not state.is_reported:
                for row, n in matches.items():
                    tracks[row].context = belief.context(heat, observations[n].box, config)
            taken = [n for row, n in matches.items() if self._offer(tracks[row], observations[n])]
            observations = [seen for n, seen in enumerate(observations) if n not in taken]
            if state == State.CONFIRMED:  # drop parts of hands that are already matched
                observations = [s for s in observations if not self._is_known(s, only_seen=True)]
        for seen in observations:
            context = belief.context(heat, seen.box, config) if heat else 0.0
            if seen.score >= config.start_score or context > 0:
                track = Track(kalman.initiate(seen.box, config), seen, self._now, self._now)
                track.context = context
                track.proposal_logit = self._proposal_logit(seen)
                self.tracks.append(track)

    def _offer(self, track: Track, seen: Observation) -> bool:
        """Accept or reject a match. A weak observation must also have the hand's colors."""
        if track.seen_at == self._now and not track.seen.is_coarse:
            return is_same(track.seen.box, seen.box)
        config = self._config
        if not track.state.is_reported:
            takes = seen.score >= config.start_score or track.context > 0
        elif track.state == State.CONFIRMED:
            takes = seen.score >= config.strong_score or self._has_colors(track, seen)
        else:
            is_confident = seen.score >= config.strong_score and self._has_colors(track, seen)
            takes = is_confident or seen.score >= config.recover_score
        if takes and track.state.is_reported and seen.score < config.strong_score:
            takes = not self._is_empty(seen)
        if takes:
            self._observe(track, seen)
        return takes

    def _observe(self, track: Track, seen: Observation) -> None:
        box, config = seen.box, self._config
        elapsed = self._now - track.seen_at or math.inf
        if track.state.is_reported and seen.score < config.recover_score:
            elapsed = config.weak_size_share * min(elapsed, config.size_memory)
        track.estimate = kalman.correct(track.estimate, box, elapsed, config)
        if track.pose:
            points = track.pose.points + (box.center - track.seen.box.center)
            track.pose = track.pose._replace(points=points)
            seen = seen._replace(box=box._replace(angle=track.seen.box.angle))
        # The track may have jumped to another object.
        if track.state != State.CONFIRMED or seen.is_coarse:
            track.is_established = False
        track.was_clear = track.is_established and seen.score >= config.recover_score
        track.is_reverified = False
        track.seen, track.seen_at, track.unseen_time = seen, self._now, 0.0
        if not track.state.is_reported:
            track.proposal_logit = self._proposal_logit(seen)
            if track.checked and track.checked.changed_share(self._frame.bgr) > config.retry_share:
                track.is_checked = False

    def _is_empty(self, seen: Observation) -> bool:
        """Whether an observation lies on the empty cell, which may have a hand's colors."""
        return appearance.empty_share(self._scene, seen) > self._config.empty_share

    def _has_colors(self, track: Track, seen: Observation) -> bool:
        return self._color_support(track, seen) >= self._config.color_support

    def _color_support(self, track: Track, seen: Observation) -> float:
        assert track.palette
        return appearance.color_support(self._frame.bgr, self._scene, seen, track.palette)

    def _is_known(self, seen: Observation, only_seen: bool = False) -> bool:
        """Whether `seen` is part of a confirmed hand; with `only_seen`, one in this frame."""
        hands = [t for t in self._in(State.CONFIRMED) if t.seen_at == self._now or not only_seen]
        return any(is_part_of(seen, track.seen, self._config) for track in hands)

    def _prior(self, seen: Observation) -> float:
        return belief.prior(self._frame.bgr, self._scene, seen, self._detectors.skin, self._config)

    def _proposal_logit(self, seen: Observation) -> float:
        return self._prior(seen) + self._config.max_context * self._search_map.recent_heat(seen.box)

    def _update_search_map(self, interval: float) -> None:
        """Raise the search priority at motion and skin color, away from tracked hands."""
        scene, free = self._scene, ~dilated(self.hands, 3)
        self._skin = cv2.compare(look_up(self._detectors.skin, scene.small), 0.0, cv2.CMP_GT) & free
        self._search_map.accumulate(moving := scene.moving & free, self._skin, self.hands, interval)
        if cv2.countNonZero(moving) > self._config.changed_share / 4 * moving.size:
            self._moved_at = self._now

    def _tasks(self) -> Iterator[Task]:
        config, now = self._config, self._now
        yield Task(
            min(self._search_map.urgency, config.search_priority), config.search_cost, self._search
        )
        for track in self._in(State.CONFIRMED):
            if track.changed_at > track.posed_at:
                period = config.pose_period * (1 if track.pose else 2)
                priority = min(belief.overdue(now - track.posed_at, period), config.check_priority)
                yield Task(priority, config.pose_cost, partial(self._find_pose, track))
        if self._survey:
            yield Task(config.survey_priority, config.survey_cost, self._continue_survey)
        elif self._moved_at > self._surveyed_at:
            priority = belief.overdue(now - self._surveyed_at, config.survey_period)
            yield Task(min(priority, config.survey_priority), 0.0, self._start_survey)
        for track in self._in(State.CONFIRMED, State.LOST, State.OCCLUDED, State.TENTATIVE):
            priority = belief.check_priority(track, now, config)
            urgent = track.state == State.TENTATIVE and track.checked is None
            urgent &= track.proposal_logit > config.urgent_logit and not self._is_known(track.seen)
            if track in self._checks:
                resume = partial(self._continue_check, track)
                yield Task(config.resume_boost * priority, config.verify_cost, resume, True, urgent)
            elif not track.is_checked and (track.state != State.OCCLUDED or track.seen_at == now):
                cost = config.follow_cost * (track.state == State.TENTATIVE)
                yield Task(priority, cost, partial(self._start_check, track), False, urgent)

    def _search(self) -> None:
        scene, window = self._scene, self._search_map.take()
        found = self._detectors.follower.detect(self._frame.bgr, *window)
        arms = appearance.arms(scene, [track.seen for track in self._in(State.CONFIRMED)])
        colored, score = self._skin & scene.foreground & ~arms, self._config.start_score
        found += search.color_proposals(colored, scene.moving, scene.scale[0], score)
        self._associate(distinct(found))
        self._advance(self._in(State.REJECTED))

    def _start_survey(self) -> None:
        self._surveyed_at, self._survey = self._now, self._run_survey()
        next(self._survey)

    def _continue_survey(self) -> None:
        assert self._survey
        if next(self._survey, True):
            self._survey = None

    def _run_survey(self) -> Iterator[None]:
        """The survey spans several frames, so it scores each track's box from its first frame."""
        config = self._config
        boxes = {track: track.seen.box for track in self.tracks}
        heat = yield from staged(self._detectors.verifier.survey(self._frame.bgr))
        self._search_map.surveyed(heat)
        for track, box in boxes.items():
            before, track.context = track.context, belief.context(heat, box, config)
            if not track.state.is_reported:  # a hand may have arrived there since
                track.context = max(track.context, 0)
                track.is_checked &= track.context < before + config.max_context / 2
        known = [box for track, box in boxes.items() if track.state == State.CONFIRMED]
        new = [
            s
            for s in heat.proposals(config.start_score)
            if not any(is_same(s.box, box) for box in known)
        ]
        self._associate(new, heat)
        self._advance(self._in(State.REJECTED))

    def _full_search(self) -> None:
        """Search the whole image. Reported tracks are verified again, and the rest dropped."""
        config, bgr = self._config, self._frame.bgr
        self.tracks, self._checks, self._survey = self.reported, {}, None
        self._surveyed_at, (*_, heat) = self._now, self._detectors.verifier.survey(bgr)
        assert heat
        self._search_map.surveyed(heat)
        for track in self._in(State.CONFIRMED):
            if track.seen_at == self._now:
                track.belief, track.context = 0.0, belief.context(heat, track.seen.box, config)
                list(self._verify(track))
        self._advance(self.tracks)
        self._associate(search.full_search(self._detectors.follower, bgr, heat), heat)
        checks, is_hand = 0, False
        for track in sorted(self._in(State.TENTATIVE), key=lambda track: -track.proposal_logit):
            if self._is_known(track.seen):
                self.tracks.remove(track)
            elif (checks < config.full_search_checks or is_hand) and (
                track.proposal_logit > config.min_proposal_logit
            ):
                track.last_snapshot = Snapshot.take(bgr, track.seen.box)
                list(self._verify(track))
                self._advance([track])
                checks, is_hand = checks + 1, track.state == State.CONFIRMED

    def _start_check(self, track: Track) -> None:
        """Start verifying a track. A proposal is first detected again, which rejects most false
        ones.
        """
        if track.state == State.TENTATIVE:
            is_coarse = track.seen.is_coarse and (track.seen_at == self._now or track.context > 0)
            # So that the new detection replaces it.
            track.seen_at = min(track.seen_at, self._now - 1)
            self._follow([track])
            is_there = track.seen_at == self._now or is_coarse
            if not is_there or self._is_known(track.seen):
                track.belief, track.checked, track.is_checked = -1.0, track.last_snapshot, True
                self._advance([track])
                return
        self._checks[track] = self._verify(track)
        next(self._checks[track])

    def _continue_check(self, track: Track) -> None:
        if next(self._checks[track], True):
            del self._checks[track]
            if track.state == State.TENTATIVE and track.belief >= self._config.confirm_belief:
                if track.seen_at < self._now:  # it may have moved during the verification
                    self._follow([track])
                self._advance([track])

    def _verify(self, track: Track) -> Iterator[None]:
        """The first step captures the crop, and each later one runs a verifier stage."""
        config, bgr, started = self._config, self._frame.bgr, self._now
        seen = track.seen if track.state != State.LOST else track.predicted
        box = seen.box._replace(size=math.sqrt(seen.box.size * track.estimate.size))
        prior, snapshot = self._prior(seen), Snapshot.take(bgr, box)
        if track.state == State.TENTATIVE:
            own = appearance.footprints(self._scene, [seen])
            track.palette = appearance.learn_colors(bgr, self._scene, seen, self.hands | own)
        logit = yield from verdict(track, bgr, box, prior, self._detectors, config)
        track.belief = belief.updated(track, logit, config)
        track.is_established = track.belief >= config.established_belief
        track.was_established |= track.is_established
        if track.seen_at == self._now:
            track.was_clear = track.is_established and track.seen.score >= config.recover_score
        if track.state == State.LOST and track.seen_at < started:
            rivals = (other.seen.box for other in self._in(State.CONFIRMED))
            is_alone = not any(map(box.touches, rivals))
            track.is_reverified = logit >= config.confirm_belief and is_alone
            track.unseen_time *= not track.is_reverified
        track.checked_at, track.checked = started, snapshot
        # A track with only color support and a negative result is checked again even at rest.
        is_settled = track.changed_at <= started and not (seen.is_coarse and logit < 0)
        track.is_checked = is_settled or not track.state.is_reported

    def _find_pose(self, track: Track) -> None:
        if track.posed_at < self._now:
            last = track.pose.points if track.pose else None
            track.pose = self._detectors.landmarker.find(self._frame.bgr, track.seen.box, last)
            track.posed_at = self._now

    def _learn(self, track: Track) -> None:
        """Update the color model and arm, only from a strong observation, to avoid drift."""
        scene, bgr, seen = self._scene, self._frame.bgr, track.seen
        if track.pose:
            angle = angle_of(skeleton.direction(track.pose.points))
            seen = track.seen = seen._replace(box=seen.box._replace(angle=angle))
        scene.invalidate(appearance.footprints(scene, [seen]))
        if seen.score >= self._config.strong_score and (scene.adapting or scene.is_new_view):
            fine = with_skeleton(seen, track.pose.points, 1.0) if track.pose else seen
            self._learn_colors(track, fine)
            track.arm = appearance.find_arm(bgr, scene, seen.box, bool(track.pose)) or track.arm

    def _has_new_colors(self, track: Track) -> bool:
        """Whether a strongly detected hand no longer fits its color model, as the light has
        changed.
        """
        if track.seen.score < self._config.strong_score or not self._scene.adapting:
            return False
        return self._color_support(track, track.seen) < self._config.renewal_support

    def _learn_colors(self, track: Track, seen: Observation) -> None:
        track.palette = appearance.learn_colors(self._frame.bgr, self._scene, seen, self.hands)

    def _advance(self, tracks: list[Track]) -> None:
        config, now = self._config, self._now
        for track in sorted(tracks, key=lambda track: (track.seen_at < now, track.id)):
            if track.state == State.REMOVED or (track.state == State.REJECTED and track.is_checked):
                continue
            others = [t for t in self._in(State.CONFIRMED) if t is not track and t.seen_at == now]
            shown = evidence.gather(track, others, self._frame, self._scene, config)
            old = track.state
            track.state = next_state(old, shown, self._release_time, config)
            if old == State.TENTATIVE and track.state == State.CONFIRMED:
                track.id = self._inherit_id(track) or next(self._ids)
            elif track.state == State.OCCLUDED:  # freeze it where it was last observed
                place = complex(*track.seen.box[:2])
                track.estimate = track.estimate._replace(position=place, velocity=0j)
            elif track.state == State.REJECTED:
                track.estimate = kalman.initiate(track.seen.box, config)
                track.pose = track.palette = track.arm = None
                track.was_established = False
                self._checks.pop(track, None)
        rejected = sorted(self._in(State.REJECTED), key=lambda track: track.seen_at)
        forgotten = rejected[: -config.max_rejected]
        self.tracks = [t for t in self.tracks if t.state != State.REMOVED and t not in forgotten]
        self._checks = {t: steps for t, steps in self._checks.items() if t in self.tracks}

    def _inherit_id(self, track: Track) -> int:
        """If a new track matches an unobserved one, remove that and return its id. Otherwise 0."""
        unseen = [t for t in self._in(State.LOST, State.OCCLUDED) if t.seen_at < self._now]
        # An occluded track is taken over only by a hand at its own position.
        unseen = [t for t in unseen if t.state == State.LOST or t.seen.box.touches(track.seen.box)]
        for row in match([other.estimate for other in unseen], [track.seen], self._config):
            unseen[row].state = State.REMOVED
            return unseen[row].id
        return 0
