"""The `monitor` node: what its web page reads from ROS, and what it asks of hand_segmentation."""

import asyncio
import math
import time
from typing import Any

from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
from std_msgs.msg import Float64
from std_srvs.srv import Trigger

from skin_detection_ros.msg import HandStatus, Separation

from ..errors import InputError
from ..result import Status
from ..settings import SPECS, Settings
from .monitor_server import MonitorServer
from .parameters import declare_fixed, log_overrides

PARAMETERS = {
    "host": ("127.0.0.1", "The address to listen on. Any but loopback needs a token."),
    "port": (8080, "0 for any free one."),
    "token": ("", "A secret of at least 16 characters, which the page's address must then carry."),
}
# Best effort, so that nothing that happens here can hold up a publisher.
_LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
_WATCHED, _SILENT, _TIMEOUT = 2.0, 0.5, 15.0  # seconds


class Monitor(Node):
    def __init__(self) -> None:
        super().__init__("monitor")
        options = {name: declare_fixed(self, name, *spec) for name, spec in PARAMETERS.items()}
        log_overrides(self)
        self._latest: dict[str, tuple[Any, float]] = {}
        self._overlay: Any = None
        self._watched_at = -math.inf
        for kind, topic in (
            (HandStatus, "hand/status"),
            (Separation, "hand/separation"),
            (Float64, "speed_scale"),
        ):
            self._listen(kind, topic)
        services = {
            "get_parameters": GetParameters,
            "set_parameters_atomically": SetParametersAtomically,
            "capture_reference": Trigger,
        }
        self._callers = {
            n: self.create_client(k, f"hand_segmentation/{n}") for n, k in services.items()
        }
        self.create_timer(0.1, self._follow_watchers, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self.get_logger().info(f"The monitor is at {MonitorServer(self, **options).address}")

    def _listen(self, kind: type, topic: str) -> Any:
        def keep(message: Any) -> None:
            self._latest[topic] = message, time.monotonic()

        return self.create_subscription(kind, topic, keep, _LATEST)

    def _follow_watchers(self) -> None:
        """hand_segmentation draws the overlay only while it has a subscriber."""
        is_watched = time.monotonic() - self._watched_at < _WATCHED
        if is_watched and not self._overlay:
            self._overlay = self._listen(Image, "hand/overlay")
        elif self._overlay and not is_watched:
            self.destroy_subscription(self._overlay)
            self._overlay = None

    def _fresh(self, topic: str) -> Any:
        message, at = self._latest.get(topic, (None, -math.inf))
        return message if time.monotonic() - at < _SILENT else None

    def overlay(self) -> Any:
        self._watched_at = time.monotonic()
        return self._fresh("hand/overlay")

    def state(self) -> dict[str, Any]:
        status, gap, scale = map(self._fresh, ("hand/status", "hand/separation", "speed_scale"))
        return {
            "state": Status(status.state).name if status else "SILENT",
            "reason": status.reason if status else "hand_segmentation is not heard",
            "separation": gap.distance if gap and math.isfinite(gap.distance) else None,
            "link": gap.link if gap else "",
            "scale": scale.data if scale and math.isfinite(scale.data) else None,
        }

    async def settings(self) -> dict[str, Any]:
        values = (await self._call("get_parameters", names=list(SPECS))).values
        return dict(zip(SPECS, map(parameter_value_to_python, values), strict=True))

    async def change(self, values: dict[str, Any]) -> None:
        checked = Settings().changed(values)
        sent = [Parameter(name, value=getattr(checked, name)).to_parameter_msg() for name in values]
        result = (await self._call("set_parameters_atomically", parameters=sent)).result
        if not result.successful:
            raise InputError(result.reason)

    async def capture_reference(self) -> str:
        answer = await self._call("capture_reference")
        if not answer.success:
            raise InputError(answer.message)
        return str(answer.message)

    async def _call(self, service: str, **fields: Any) -> Any:
        client: Any = self._callers[service]
        end = time.monotonic() + _TIMEOUT
        if client.service_is_ready():
            future = client.call_async(client.srv_type.Request(**fields))
            while not future.done() and time.monotonic() < end:
                await asyncio.sleep(0.01)
            if future.done():
                return future.result()
            client.remove_pending_request(future)
        raise InputError("hand_segmentation does not answer. Check that it runs in this namespace.")


create = Monitor
