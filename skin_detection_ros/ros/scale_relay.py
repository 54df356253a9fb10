"""Base class of the examples: follows `speed_scale`, and treats a timeout as 0."""

import math
import signal
import time
from typing import Any

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Float64

_TIMEOUT, _RETRY = 0.2, 0.3  # seconds


class Switch:
    """Calls a service until it has confirmed the wanted value, and again if it restarts."""

    def __init__(self, node: Node, kind: Any, name: str) -> None:
        self._client, self._kind = node.create_client(kind, name), kind
        self._confirmed: Any = None
        self._call: tuple[Any, Any, float] | None = None

    def set(self, **fields: Any) -> bool:
        """Request these values, and return whether they are confirmed. Call repeatedly."""
        request = self._kind.Request(**fields)
        if not self._client.service_is_ready():
            self.forget()
            return False
        if self._call:
            sent, _, at = self._call
            if self.is_confirmed:
                self._confirmed, self._call = sent, None
            elif sent != request or time.monotonic() - at > _RETRY:
                self.forget()
        if not self._call and self._confirmed != request:
            self._call = request, self._client.call_async(request), time.monotonic()
            self._confirmed = None
        return self._confirmed == request

    @property
    def is_pending(self) -> bool:
        return (
            self._call is not None and not self._call[1].done() and self._client.service_is_ready()
        )

    @property
    def is_confirmed(self) -> bool:
        """Whether the latest request has succeeded, even if `set` has not been called since."""
        if not (self._call and self._call[1].done()):
            return self._confirmed is not None
        return bool(self._call[1].result().success)

    def forget(self) -> None:
        if self._call:
            self._client.remove_pending_request(self._call[1])
        self._confirmed = self._call = None


class ScaleRelay(Node):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._scale, self._heard_at, self._is_ending = 0.0, -math.inf, False
        self.create_subscription(Float64, "speed_scale", self._on_scale, 1)
        clock = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(0.02, lambda: self.apply(self.scale), clock=clock)

    @property
    def scale(self) -> float:
        is_fresh = time.monotonic() - self._heard_at < _TIMEOUT and not self._is_ending
        return min(self._scale, 1.0) if is_fresh and self._scale > 0 else 0.0

    def apply(self, scale: float) -> None:
        """Called at least 50 times per second. At 0 it must stop the robot."""
        raise NotImplementedError

    def _on_scale(self, message: Float64) -> None:
        self._scale, self._heard_at = message.data, time.monotonic()
        self.apply(self.scale)

    @classmethod
    def run(cls, *arguments: Any) -> None:
        """Spin until Ctrl-C or SIGTERM, and then stop the robot."""
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node, end = cls(*arguments), math.inf

        def stop(*_: Any) -> None:
            nonlocal end
            node._is_ending, end = True, min(end, time.monotonic() + 2 * _RETRY)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        while time.monotonic() < end:
            rclpy.spin_once(node, timeout_sec=0.05)
        rclpy.shutdown()
