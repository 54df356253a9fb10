"""Running a recording through the pipeline and the limiter, as the live nodes would."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..errors import InputError
from ..geometry.frame import Frame
from ..io.parameter_files import EVERY_NODE, read_sections
from ..output.overlay import draw_overlay
from ..output.speed import Decision, Limits, Obstacle, by_position, by_separation, is_paused
from ..pipeline import HandPipeline
from ..result import Hand, Result, Status, Verdict
from ..scene.health import Health, checksum
from ..settings import SPECS, no_such
from .evaluation import report_of
from .scores import Report

FULL, SLOWED, STOPPED = "full speed", "slowed", "stopped"
_MAX_PICTURES, _PICTURE_WIDTH = 300, 480
_LIMITS = {spec.name for spec in fields(Limits)} | {"robot_position", "cameras"}


def read_parameters(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The parameters of hand_segmentation and of speed_limiter in a file."""
    found: dict[str, dict[str, Any]] = {"hand_segmentation": {}, "speed_limiter": {}}
    sections = sorted(read_sections(path), key=lambda section: section[0] != EVERY_NODE)
    for (node, own), known in zip(
        found.items(), (SPECS.keys() | {"autostart"}, _LIMITS), strict=True
    ):
        named = [(title, values) for title, values in sections if title.rpartition("/")[2] == node]
        if len({title for title, _ in named if "*" not in title}) > 1:
            raise InputError(
                f"{path} has several nodes named {node}. Keep the one that was recorded."
            )
        for name in (name for _, values in named for name in values if name not in known):
            raise InputError(f"{path}: {no_such('parameter', name, known)}")
        for title, values in sections:
            if title == EVERY_NODE or (title, values) in named:
                own |= {
                    name: v
                    for name, v in values.items()
                    if name in known - {"autostart", "cameras"}
                }
    if not any(found.values()):
        raise InputError(
            f"{path} sets nothing of ours. Title its parameters '/**/hand_segmentation'."
        )
    return found["hand_segmentation"], found["speed_limiter"]


@dataclass
class Span:
    """An interval at full speed, slowed or stopped."""

    pace: str
    start: float  # seconds into the recording
    end: float
    cause: str  # at its start
    picture: bytes = b""  # a JPEG, of a stop


class Replay:
    def __init__(self, pipeline: HandPipeline, limits: Limits, robot: np.ndarray | None) -> None:
        """With no URDF and no `robot` position, a hand means stop and an intrusion means slow."""
        self.spans: list[Span] = []
        self.frames = self._pictures = 0
        self._pipeline, self._limits, self._health = pipeline, limits, Health()
        self._robot = np.full(3, math.nan) if robot is None else robot
        self._latest: tuple = ()  # the last frame and its result
        self._start, self._is_paused = math.nan, False

    def play(self, frames: Iterable[Frame | InputError], rate: float) -> Iterator[Report]:
        """Each frame's hands, for scoring. A frame that can't be read is a stop."""
        settings, last = self._pipeline.settings, -1 / rate
        for frame in frames:
            if isinstance(frame, InputError):
                self._health.work_finished(Verdict(Status.BLIND, str(frame)))
                self._note(last := last + 1 / rate, Decision(0.0, str(frame)))
                continue
            clock = frame.stamp if frame.received is None else frame.received
            if math.isnan(self._start):
                self._start = clock - last - 1 / rate
            now = max(clock - self._start, last)
            if self.frames and now - last > settings.frame_timeout:
                silent = self._health.verdict(now, settings)
                self._note(
                    last + settings.frame_timeout, Decision(0.0, silent.reason if silent else "")
                )
            # Videos repeat frames to keep their rate, so they are not checked for freezing.
            picture = self.frames if frame.received is None else checksum(frame.bgr)
            self._health.frame_arrived(now, frame.stamp, clock, picture, settings)
            result = self._pipeline.process_frame(frame)
            self._health.work_finished(result.sight)
            status = self._health.verdict(now, settings) or result.sight
            self._note(last := now, self._decide(result, status), frame.bgr, result)
            self.frames += 1
            yield report_of(frame.bgr, result)
        if self.spans:
            self.spans[-1].end = last + 1 / rate

    def seconds(self) -> dict[str, float]:
        total = Counter[str]()
        for span in self.spans:
            total[span.pace] += span.end - span.start  # type: ignore[assignment]
        return {pace: round(total[pace], 3) for pace in (FULL, SLOWED, STOPPED)}

    def _decide(self, result: Result, status: Verdict) -> Decision:
        gestures = {hand.gesture for hand in result.hands}
        self._is_paused = is_paused(self._is_paused, gestures, status.state == Status.OK)
        if status.state != Status.OK:
            return Decision(0.0, status.reason)
        if self._is_paused:
            return Decision(0.0, "paused by open_palm, until thumbs_up")
        if result.separation:
            return by_separation(result.separation, self._limits)
        if result.hands and np.isnan(self._robot).any():
            return Decision(0.0, "a hand is in view")
        obstacles = [_obstacle(thing) for thing in result.things]
        return by_position(obstacles, result.unexplained_motion, self._robot, self._limits)

    def _note(self, now: float, decision: Decision, *seen: Any) -> None:
        pace = STOPPED if not decision.scale else SLOWED if decision.scale < 1 else FULL
        if self.spans:
            self.spans[-1].end = now
        if not self.spans or self.spans[-1].pace != pace:
            self.spans.append(span := Span(pace, now, now, decision.reason))
            if pace == STOPPED and self._pictures < _MAX_PICTURES and (seen or self._latest):
                bgr, result = seen or self._latest
                overlay = draw_overlay(bgr, result, self._pipeline.settings)
                scale = min(_PICTURE_WIDTH / overlay.shape[1], 1)
                small = cv2.resize(overlay, None, None, scale, scale, cv2.INTER_AREA)
                span.picture, self._pictures = (
                    cv2.imencode(".jpg", small)[1].tobytes(),
                    self._pictures + 1,
                )
        self._latest = seen or self._latest


def _obstacle(thing: Any) -> Obstacle:
    def known(vector: np.ndarray | None) -> np.ndarray:
        return np.full(3, math.nan) if vector is None else vector

    velocity = known(thing.velocity) if isinstance(thing, Hand) else None
    return Obstacle(
        known(thing.position), known(thing.extent), thing.range_uncertainty or 0, velocity
    )
