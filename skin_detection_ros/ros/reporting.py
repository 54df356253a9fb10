"""`hand/status` and `/diagnostics`, published from a thread of their own on a steady clock."""

import threading
import time
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Header

from skin_detection_ros.msg import HandStatus

from ..io.encodings import seconds_of
from ..result import Status, Verdict
from ..scene.health import Health, checksum
from ..settings import Settings

_TICK, _HEARTBEAT, _DIAGNOSTICS_PERIOD = 0.02, 0.05, 1.0
_LEVELS = {Status.OK: DiagnosticStatus.OK, Status.BLIND: DiagnosticStatus.ERROR}


class Reporter:
    """Thread-safe."""

    def __init__(self, node: Node, settings: Callable[[], Settings]) -> None:
        self._node, self._settings = node, settings
        self._status = node.create_publisher(HandStatus, "hand/status", 10)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._lock = threading.RLock()
        self._health = Health()
        self._idle = Verdict(Status.STARTING, "loading")
        self._last_image: Any = None
        self._sent: Verdict | None = None
        self._sent_at = self._diagnosed_at = self._started_at = time.monotonic()
        self._counts = (0, 0)
        self._latencies: list[float] = []
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._beat, daemon=True)
        self._thread.start()

    def restart(self, idle: Verdict) -> None:
        """Forget the stream, and report `idle` until a frame arrives."""
        with self._lock:
            self._health, self._idle, self._counts = Health(), idle, (0, 0)
            self._last_image = None
            self._publish_status()

    def frame_arrived(self, image: Any) -> None:
        picture = checksum(image.data)
        stamp, clock = seconds_of(image.header), self._node.get_clock().now().nanoseconds / 1e9
        with self._lock:
            self._last_image = image
            self._health.frame_arrived(time.monotonic(), stamp, clock, picture, self._settings())

    def work_started(self, skipped: int) -> None:
        with self._lock:
            self._health.frames_lost(skipped)
            self._started_at = time.monotonic()
            self._health.work_started(self._started_at)

    def work_finished(self, verdict: Verdict) -> Verdict:
        """Record a frame's verdict, and return the status, which includes the stream's health."""
        with self._lock:
            self._latencies.append(time.monotonic() - self._started_at)
            self._health.work_finished(verdict)
            return self._publish_status()

    def close(self) -> None:
        self.restart(Verdict(Status.BLIND, "the node has shut down"))
        self._closing.set()
        self._thread.join()

    def _beat(self) -> None:
        while not self._closing.wait(_TICK):
            with self._lock:
                verdict = self._publish_status()
                if time.monotonic() - self._diagnosed_at >= _DIAGNOSTICS_PERIOD:
                    self._publish_diagnostics(verdict)

    def _header(self) -> Header:
        frame_id = "" if self._last_image is None else self._last_image.header.frame_id
        return Header(stamp=self._node.get_clock().now().to_msg(), frame_id=frame_id)

    def _publish_status(self) -> Verdict:
        now = time.monotonic()
        verdict = self._health.verdict(now, self._settings()) or self._idle
        if verdict != self._sent or now - self._sent_at >= _HEARTBEAT:
            state, reason = verdict
            self._status.publish(HandStatus(header=self._header(), state=int(state), reason=reason))
            self._sent, self._sent_at = verdict, now
        return verdict

    def _publish_diagnostics(self, verdict: Verdict) -> None:
        health, period = self._health, time.monotonic() - self._diagnosed_at
        latencies = sorted(self._latencies) or [0.0]
        values = {
            "input rate (Hz)": (health.received - self._counts[0]) / period,
            "output rate (Hz)": (health.answered - self._counts[1]) / period,
            "frames received": health.received,
            "frames dropped": health.lost,
            "median latency (ms)": 1000 * latencies[len(latencies) // 2],
            "worst latency (ms)": 1000 * latencies[-1],
        }
        header = self._header()
        status = DiagnosticStatus(
            level=_LEVELS.get(verdict.state, DiagnosticStatus.WARN),
            name=self._node.get_fully_qualified_name(),
            hardware_id=header.frame_id,
            message=f"{verdict.state.name}: {verdict.reason}".removesuffix(": "),
            values=[KeyValue(key=key, value=str(round(value, 1))) for key, value in values.items()],
        )
        self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))
        self._counts, self._latencies = (health.received, health.answered), []
        self._diagnosed_at += period
