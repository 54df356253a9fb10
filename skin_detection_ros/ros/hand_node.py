"""The `hand_segmentation` node: images in, hands out.

The executor receives messages and parameters, a worker thread runs the pipeline on the newest
frame, and the reporter's thread keeps the status coming whatever those two do.
"""

import ctypes
import math
import threading
import time
import traceback
from typing import Any

import cv2
import numpy as np
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from std_msgs.msg import Header
from std_srvs.srv import SetBool, Trigger

from ..errors import InputError
from ..geometry.pose import pose_matrix
from ..io.encodings import decode_color, seconds_of
from ..io.pairing import Pair
from ..output.placing import in_frame
from ..output.ranging import check_geometry
from ..pipeline import HandPipeline
from ..result import Status, Verdict, worst
from .inputs import CameraInputs
from .outputs import Outputs
from .parameters import declare_settings
from .reporting import Reporter
from .robot_inputs import RobotInputs

_LOG_PERIOD = 5.0
_INACTIVE = Verdict(Status.BLIND, "the node is not active")


class HandNode(LifecycleNode):
    _is_built = False  # from Kilted on, rclpy also destroys a node whose constructor raised

    def __init__(self) -> None:
        super().__init__("hand_segmentation", allow_undeclared_parameters=True)
        described = ParameterDescriptor(description="Configure and activate on starting.")
        autostart = self.declare_parameter("autostart", True, described).value
        self._pipeline: HandPipeline | None = None
        self._settings = declare_settings(self, self._change_settings)
        self._reporter = Reporter(self, lambda: self._settings)
        self._inputs = CameraInputs(self, self._reporter.frame_arrived)
        self._robot, self._urdf = RobotInputs(self, self._on_description), ""
        self._outputs = Outputs(self)
        self.create_service(Trigger, "~/reset", self._on_reset)
        self.create_service(Trigger, "~/capture_reference", self._on_capture)
        self.create_service(SetBool, "~/freeze_adaptation", self._on_freeze)
        self._adapting, self._heard = True, -math.inf
        self._processing, self._stopping = threading.Lock(), threading.Event()
        self._worker: threading.Thread | None = None
        self._logged: dict[str, float] = {}
        self._is_built = True
        if autostart:
            if self.trigger_configure() != TransitionCallbackReturn.SUCCESS:
                self.destroy_node()
                raise InputError("The node could not be configured; the cause is above.")
            self.trigger_activate()
        else:
            self._reporter.restart(_INACTIVE)

    def _LifecycleNodeMixin__change_state(self, transition: int) -> TransitionCallbackReturn:
        """Override rclpy's method, which raises on an invalid transition and so ends the node."""
        if transition not in [allowed[0] for allowed in self._state_machine.available_transitions]:
            return TransitionCallbackReturn.FAILURE
        return super()._LifecycleNodeMixin__change_state(transition)  # type: ignore[misc]

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        try:
            self._pipeline = HandPipeline(self._settings)
            self._pipeline.warm_up()
            self._on_description(self._urdf)
        except Exception as error:  # rclpy would swallow it
            self._reporter.restart(self._failure(error))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        self._reporter.restart(Verdict(Status.STARTING, f"waiting on {self._inputs.image_topic}"))
        self._inputs.listen(True)
        self._stopping.clear()
        self._reset(keep_reference=True)
        self._worker = threading.Thread(target=self._work, args=[self._pipeline], daemon=True)
        self._worker.start()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        self._stopping.set()
        if self._worker:
            self._worker.join()
        self._inputs.listen(False)
        self._outputs.gestures.end_all()
        self._reporter.restart(_INACTIVE)
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        self._pipeline = None
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_deactivate

    def destroy_node(self) -> None:
        if self._is_built:
            self._is_built = False
            self.on_deactivate(None)
            self._reporter.close()
        super().destroy_node()

    def _change_settings(self, values: dict[str, Any]) -> None:
        settings = self._settings.changed(values)
        if self._pipeline:
            self._pipeline.configure(settings, reload=values)
        self._settings = settings
        self._listen_to_robot()

    def _on_description(self, urdf: str) -> None:
        self._urdf = urdf
        if self._pipeline:
            self._pipeline.describe_robot(urdf)
        self._listen_to_robot()

    def _listen_to_robot(self) -> None:
        has_robot, settings = bool(self._pipeline and self._pipeline.robot), self._settings
        needs_tf = bool(settings.target_frame) or (has_robot and not settings.camera_pose)
        self._robot.listen(has_robot, needs_tf)

    def _reset(self, keep_reference: bool) -> None:
        with self._processing:
            if self._pipeline:
                self._pipeline.reset(keep_reference)

    def _on_capture(self, request: Any, response: Any) -> Any:
        try:
            if not self._pipeline or time.monotonic() - self._heard > self._settings.frame_timeout:
                raise InputError("No frames are being worked on. Start the camera, and try again.")
            with self._processing:
                self._pipeline.capture_reference()
            response.success, response.message = True, "The latest frame is now the empty cell."
        except InputError as error:
            response.success, response.message = False, str(error)
        return response

    def _on_reset(self, request: Any, response: Any) -> Any:
        self._reset(keep_reference=False)
        response.success, response.message = True, "The next frame gets the full search."
        return response

    def _on_freeze(self, request: Any, response: Any) -> Any:
        self._adapting = not request.data
        response.success, response.message = True, "Adapting." if self._adapting else "Frozen."
        return response

    def _work(self, pipeline: HandPipeline) -> None:
        cv2.setNumThreads(1)
        heard, frames = time.monotonic(), 0
        while not self._stopping.is_set():
            pair = self._inputs.take(timeout=0.1)
            if pair is None:
                if time.monotonic() - heard > self._settings.frame_timeout:
                    self._outputs.gestures.end_all()
                if time.monotonic() - heard > 2:
                    topic = self._inputs.image_topic
                    self._log_once(f"Waiting for images on {topic}. Is the camera running?", False)
                continue
            self._heard = heard = time.monotonic()
            frames += 1
            if frames == 3:  # return the memory that loading and the first full search used
                ctypes.CDLL(None).malloc_trim(0)
            self._reporter.work_started(pair.skipped)
            try:
                self._answer(pipeline, pair)
            except Exception as error:  # report any fault, and go on with the next frame
                self._reporter.work_finished(self._failure(error))
                self._outputs.gestures.end_all()

    def _answer(self, pipeline: HandPipeline, pair: Pair) -> None:
        bgr, header, settings = decode_color(pair.image), pair.image.header, self._settings
        depth, camera, refusal = self._geometry(pair, bgr)
        model = pipeline.robot.model if pipeline.robot else None
        root = model.kinematics.root if model else None
        pose, no_pose = self._pose(root or settings.upright_frame, root, header)
        with self._processing:
            pipeline.adapting, joints = self._adapting, self._robot.joints(header)
            result = pipeline.process(bgr, seconds_of(header), depth, camera, joints, pose)
        if result.sight.state == Status.BLIND:
            raise InputError(result.sight.reason)
        target, no_target = self._pose(settings.target_frame, root, header)
        verdict = self._reporter.work_finished(worst(refusal, no_pose, no_target, result.sight))
        if not no_target:
            placed = result if target is None else in_frame(result, target)
            there = Header(stamp=header.stamp, frame_id=settings.target_frame or header.frame_id)
            self._outputs.publish_metres(
                placed, there, bool(pipeline.robot), verdict.state == Status.OK
            )
        self._outputs.publish_pixels(result, bgr, header, settings)

    def _pose(self, frame: str, root: str | None, header: Header) -> tuple[Any, Verdict | None]:
        """The camera's pose in a tf frame, or None and the fault. No transform needed gives None
        too.
        """
        try:
            if frame == root and (given := self._settings.pose()):
                return pose_matrix(given), None
            if not frame or frame == header.frame_id:
                return np.eye(4) if frame == root else None, None
            return self._robot.pose(frame, header), None
        except InputError as error:
            self._log_once(str(error))
            return None, Verdict(Status.DEGRADED, str(error))

    def _geometry(self, pair: Pair, bgr: np.ndarray) -> tuple[Any, Any, Verdict | None]:
        """The depth and camera model, each None if invalid, and the fault."""
        camera, refusal = None, None
        try:
            camera = self._inputs.camera(bgr.shape)
        except InputError as error:
            self._log_once(str(error))
            refusal = Verdict(Status.OK, str(error))
        try:
            check_geometry(bgr.shape, depth := pair.metres(), camera)
        except InputError as error:
            self._log_once(str(error))
            return None, camera, Verdict(Status.DEGRADED, str(error))
        return depth, camera, refusal

    def _failure(self, error: Exception) -> Verdict:
        if isinstance(error, InputError):
            self._log_once(str(error))
            return Verdict(Status.BLIND, str(error))
        self._log_once(traceback.format_exc())
        self._reset(keep_reference=True)
        return Verdict(Status.BLIND, f"a fault inside the pipeline: {error!r}")

    def _log_once(self, text: str, is_error: bool = True) -> None:
        """Log each cause at most once per period. rclpy's throttle would hide a second cause."""
        now, cause = time.monotonic(), "".join(filter(str.isalpha, text))
        self._logged = {key: at for key, at in self._logged.items() if now - at < _LOG_PERIOD}
        if cause not in self._logged:
            self._logged[cause] = now
            if is_error:
                self.get_logger().error(text)
            else:
                self.get_logger().warning(text)


create = HandNode
