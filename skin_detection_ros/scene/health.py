"""Stream health: timeouts, frozen frames, latency and drops. Times are in seconds."""

import statistics
import zlib
from collections import deque
from typing import Any

import numpy as np

from ..result import Status, Verdict
from ..settings import Settings

_GOOD_FRAMES = 3  # consecutive good frames that are needed to return to OK
# DEGRADED if more than 2 frames were dropped during the last 7 results.
_LOSS_WINDOW, _MAX_LOST = 7, 2
_DELAY_MEMORY = 10.0
_BUFFERS = 8  # a stalled driver may cycle through this many buffers
_ODD_STAMPS = 5  # the delay is a median over this many frames, to ignore one bad stamp
_NEW_TIMELINE = 2.5  # a stamp that jumps back this far means a looping bag or a clock reset


def checksum(data: Any) -> int:
    """A checksum of every 37th byte, which is enough to detect a repeated frame."""
    return zlib.crc32(np.frombuffer(np.ascontiguousarray(data), np.uint8)[::37].tobytes())


class Health:
    """`now` is a steady clock, so that a paused /clock can't stop the watchdog."""

    def __init__(self) -> None:
        self.received = self.answered = self.lost = 0
        self._arrived: float | None = None
        # Arrival times of the last new image content, and of the last new stamp.
        self._changed = self._stamped = 0.0
        self._pictures: deque[int] = deque(maxlen=_BUFFERS)
        self._busy_since: float | None = None
        self._last: Verdict | None = None  # verdict of the last processed frame
        self._good = 0
        self._stamp = 0.0
        self._stamps: deque[float] = deque(maxlen=300)
        self._gaps: deque[float] = deque(maxlen=30)
        self._losses = deque([0], maxlen=_LOSS_WINDOW)
        # (now, delay): a monotonic queue for the sliding minimum.
        self._delays: deque[tuple[float, float]] = deque()
        self._latest_delays: deque[float] = deque(maxlen=_ODD_STAMPS)
        self._lateness = self._age = self._lead = self._clock = 0.0

    def frame_arrived(
        self, now: float, stamp: float, clock: float, picture: int, settings: Settings
    ) -> None:
        """`clock` is the node's time, to compare the stamp with. `picture` is a checksum."""
        resumed = self._arrived is None or now - self._arrived > settings.frame_timeout
        gap, self._stamp, self._arrived = stamp - self._stamp, stamp, now
        self.received += 1
        if picture not in self._pictures:
            self._changed = now
            self._pictures.append(picture)
        if gap or not stamp:  # zero stamps are caught by max_age
            self._stamped = now
        if resumed:
            self._gaps.clear()
            self._good = 0
        elif gap > 0:
            if len(self._gaps) >= 5:
                usual = sorted(self._gaps)[len(self._gaps) // 3]
                self.frames_lost(max(int(gap / usual + 0.25) - 1, 0))
            self._gaps.append(gap)

        # Repeated stamps, from a short loop or a stopped clock, can't measure delay.
        is_replay = stamp in self._stamps
        self._stamps.append(stamp)
        if gap < -_NEW_TIMELINE or (is_replay and gap <= 0):
            self._delays.clear()
            self._latest_delays.clear()
        self._age = clock - stamp
        self._latest_delays.append(self._age)
        delay = statistics.median_high(self._latest_delays)
        # A paused /clock is behind every stamp, which does not mean that the camera's is wrong.
        self._lead, self._clock = -delay * (clock != self._clock), clock
        while self._delays and self._delays[-1][1] >= delay:
            self._delays.pop()
        self._delays.append((now, delay))
        while self._delays[0][0] < now - _DELAY_MEMORY:
            self._delays.popleft()
        self._lateness = self._age - self._delays[0][1]

    def frames_lost(self, count: int) -> None:
        self.lost += count
        if self._good:  # drops during the first frame's full search are expected
            self._losses[-1] += count

    def work_started(self, now: float) -> None:
        self._busy_since = now

    def work_finished(self, verdict: Verdict) -> None:
        self._busy_since, self._last = None, verdict
        self._losses.append(0)
        self._good = 0 if verdict.state == Status.BLIND else self._good + 1
        self.answered += verdict.state != Status.BLIND

    def verdict(self, now: float, settings: Settings) -> Verdict | None:
        """None until a frame has arrived."""
        if self._arrived is None:
            return None
        if now - self._arrived > settings.frame_timeout:
            return Verdict(Status.BLIND, f"no frame for over {settings.frame_timeout:g} s")
        if self._last is None:
            return Verdict(Status.STARTING, "searching the first frame")
        if self._last.state == Status.BLIND:
            return self._last
        if 0 < settings.freeze_timeout <= self._arrived - self._changed:
            return Verdict(Status.BLIND, "the image is frozen: its bytes repeat")
        if 0 < settings.freeze_timeout <= self._arrived - self._stamped:
            return Verdict(Status.BLIND, "the camera is frozen: its stamps stand still")
        if self._busy_since is not None and now - self._busy_since > settings.frame_timeout:
            return Verdict(Status.BLIND, "the pipeline is taking too long over a frame")
        if self._last.state != Status.OK:
            return self._last
        if self._age > settings.max_age:
            return Verdict(
                Status.DEGRADED,
                f"frames arrive late, over {settings.max_age:g} s after their stamps; check the "
                "network, clock sync between the machines, and use_sim_time",
            )
        if self._lead > settings.max_age:
            return Verdict(
                Status.DEGRADED,
                f"stamps are over {settings.max_age:g} s in the future, so the frames' age is "
                "unknown; check clock sync between the machines, and use_sim_time",
            )
        if self._lateness > settings.max_delay:
            return Verdict(Status.DEGRADED, f"frames arrive over {settings.max_delay:g} s late")
        if sum(self._losses) > _MAX_LOST:
            return Verdict(Status.DEGRADED, "frames are being lost")
        if self._good < _GOOD_FRAMES:
            state = Status.STARTING if self.answered < _GOOD_FRAMES else Status.DEGRADED
            return Verdict(state, "waiting for a few good frames")
        return self._last
