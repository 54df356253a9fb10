"""Drives the installed nodes, as separate processes, over real DDS."""

import itertools
import os
import subprocess
import tempfile
import threading
import time
from collections import defaultdict

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from scenes import still
from sensor_msgs.msg import Image
from skin_detection_ros.msg import HandArray, HandStatus
from std_msgs.msg import Float64, Header

from skin_detection_ros.ros.environment import isolate, start_node, transport_settings
from skin_detection_ros.ros.messages import image_message
from skin_detection_ros.simulation.bench import Bench

RELIABLE, BEST_EFFORT = (
    QoSProfile(depth=2, reliability=kind)
    for kind in (ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT)
)
BENCH = Bench([still()], (320, 240))
_NAMES = itertools.count()
_TOPICS = {
    "hand/status": HandStatus,
    "hand/roi": HandArray,
    "hand/mask": Image,
    "speed_scale": Float64,
    "/diagnostics": DiagnosticArray,
}


class Rig:
    def __enter__(self):
        isolate()
        os.environ.update(transport_settings())
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        self.namespace = f"/test_{os.getpid()}_{next(_NAMES)}"
        self.node = rclpy.create_node("rig", namespace=self.namespace)
        self.heard, self.heard_at = defaultdict(list), defaultdict(list)
        self.processes, self.camera = [], None
        self.make = self.good_image  # what the camera sends; None for nothing
        self._log = tempfile.TemporaryFile()
        for topic, kind in _TOPICS.items():
            self.listen(kind, topic)
        self._stop, self._camera_lock = threading.Event(), threading.Lock()
        self._threads = [threading.Thread(target=work) for work in (self._spin, self._film)]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *error):
        self._stop.set()
        for thread in self._threads:
            thread.join()
        for process in self.processes:
            process.terminate()
            process.wait(20)
        print(self.log)
        self._log.close()
        self.node.destroy_node()
        rclpy.shutdown()

    def _spin(self):
        executor = SingleThreadedExecutor()
        executor.add_node(self.node)
        while not self._stop.is_set():
            executor.spin_once(0.05)
        executor.shutdown()

    def _film(self):
        while not self._stop.wait(0.05 - time.monotonic() % 0.05):
            with self._camera_lock:
                if self.camera and (make := self.make) and (image := make()):
                    self.camera.publish(image)

    def header(self):
        return Header(stamp=self.node.get_clock().now().to_msg(), frame_id="test_camera")

    def good_image(self):
        return image_message(BENCH.view(time.monotonic()).bgr, self.header())

    def start_camera(self, qos=RELIABLE, kind=Image, topic="camera/image_raw"):
        self.stop_camera()
        self.camera = self.node.create_publisher(kind, topic, qos)

    def stop_camera(self):
        with self._camera_lock:
            if self.camera:
                self.node.destroy_publisher(self.camera)
            self.camera = None

    def listen(self, kind, topic):
        def note(message):
            self.heard_at[topic].append(time.monotonic())
            self.heard[topic].append(message)

        self.node.create_subscription(kind, topic, note, 50)

    def spawn(self, command, **options):
        self.processes.append(
            subprocess.Popen(command, stdout=self._log, stderr=self._log, **options)
        )
        return self.processes[-1]

    def start(self, executable, **parameters):
        logs = {"stdout": self._log, "stderr": self._log}
        self.processes.append(start_node(executable, self.namespace, parameters, **logs))
        return self.processes[-1]

    def start_hand_node(self, **parameters):
        """The node, a camera, and the wait until all is well."""
        process = self.start("hand_node", **parameters)
        self.start_camera()
        self.wait_for_state(HandStatus.OK, timeout=120)
        self.next("hand/mask")
        self.next("hand/roi")
        return process

    @property
    def log(self):
        return os.pread(self._log.fileno(), 1 << 20, 0).decode()

    def wait(self, condition, timeout=15):
        end = time.monotonic() + timeout
        while not (value := condition()):
            assert time.monotonic() < end, f"timed out; status {self.heard['hand/status'][-1:]}"
            time.sleep(0.005)
        return value

    def next(self, topic, condition=lambda message: True, timeout=15):
        """The first message from now on that meets the condition."""
        start = len(self.heard[topic])
        return self.wait(lambda: [*filter(condition, self.heard[topic][start:])], timeout)[0]

    def during(self, topic, seconds):
        start = len(self.heard[topic])
        time.sleep(seconds)
        return self.heard[topic][start:]

    def wait_for_state(self, state, reason="", timeout=15):
        return self.next("hand/status", lambda s: s.state == state and reason in s.reason, timeout)

    def call(self, kind, service, node="hand_segmentation", **fields):
        client = self.node.create_client(kind, f"{node}/{service}")
        assert client.wait_for_service(60)
        for _ in range(5):  # Fast DDS can lose the reply to a client that it has only just met
            future, end = client.call_async(kind.Request(**fields)), time.monotonic() + 20
            self.wait(lambda future=future, end=end: future.done() or time.monotonic() > end, 30)
            if future.done():
                return future.result()
        raise TimeoutError(service)

    def set(self, **values):
        parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in values.items()]
        return self.call(SetParameters, "set_parameters", parameters=parameters).results[-1]

    def get(self, name):
        return parameter_value_to_python(
            self.call(GetParameters, "get_parameters", names=[name]).values[0]
        )
