"""The segmentation node, and a camera unless `image_topic` names the user's own."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import evaluate_condition_expression
from launch.logging import get_logger
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, LaunchContext, LaunchDescription
from skin_detection_ros.io.listing import SIMULATED_ROBOT, settings_for
from skin_detection_ros.ros.environment import PACKAGE, transport_settings
from skin_detection_ros.ros.launch_arguments import argument_warnings

ARGUMENTS = {
    "source": ("", "A camera (0 if empty), video, image, folder or bag; `simulated[_robot]`."),
    "image_topic": ("", "Your own driver's image topic, raw or .../compressed. No camera starts."),
    "depth_topic": ("", "Depth that is aligned to the image."),
    "camera_info_topic": ("", "If it is not beside the image topic."),
    "params_file": ("", "A parameter file; config/hand.yaml is an example."),
    "namespace": ("", "For both nodes and all their topics."),
    "use_sim_time": ("false", "Follow /clock. With `source`, the camera publishes it."),
    "monitor": ("false", "Serve the page on which to watch and tune, at http://127.0.0.1:8080/."),
    "rviz": ("false", "Open RViz on the overlay and the markers."),
}
TOPICS = {
    "image_topic": "camera/image_raw",
    "depth_topic": "camera/aligned_depth/image_raw",
    "camera_info_topic": "camera/camera_info",
}


def _end_launch(event: object, context: LaunchContext) -> None:
    if event.returncode and not context.is_shutdown:
        # Only an exception makes `ros2 launch` itself exit with an error.
        raise RuntimeError(f"{event.process_name} failed; the cause is above.")


def _nodes(context: LaunchContext) -> list[Action]:
    for warning in argument_warnings(context.launch_configurations, ARGUMENTS):
        get_logger(PACKAGE).warning(warning)
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    sim_time, rviz, monitor = (
        evaluate_condition_expression(context, [LaunchConfiguration(name)])
        for name in ("use_sim_time", "rviz", "monitor")
    )
    if given["source"] and given["image_topic"]:
        raise RuntimeError("Give source:= or image_topic:=, not both.")
    files = [Path(given["params_file"]).expanduser()] if given["params_file"] else []
    if files and not files[0].is_file():
        raise RuntimeError(f"params_file {files[0]} does not exist. Check the path.")

    def node(executable: str, **parameters: object) -> Node:
        return Node(
            package=PACKAGE,
            executable=executable,
            namespace=given["namespace"],
            parameters=[*files, {"use_sim_time": sim_time, **parameters}],
            remappings=[(ours, given[name]) for name, ours in TOPICS.items() if given[name]],
            additional_env=transport_settings(),
            output="screen",
            on_exit=None if executable == "monitor" else _end_launch,  # the cell needs no page
        )

    nodes = [node("hand_node", **settings_for(given["source"]))]
    if given["source"] == SIMULATED_ROBOT:  # which stands still without one
        nodes.append(node("speed_limiter"))
    if not given["image_topic"]:
        camera = {}
        if given["source"]:
            source = ParameterValue(LaunchConfiguration("source"), value_type=str)
            camera = {"source": source, "publish_clock": sim_time}
        if given["namespace"].strip("/"):
            camera["frame_id"] = f"{given['namespace'].strip('/')}/camera_optical_frame"
        nodes.append(node("camera_node", **camera))
    if monitor:
        nodes.append(node("monitor"))
    if rviz:
        view = Path(get_package_share_directory(PACKAGE), "config", "hand.rviz")
        frame = f"{given['namespace'].strip('/')}/camera_optical_frame".lstrip("/")
        arguments = ["-d", str(view), "-f", frame]
        nodes.append(
            Node(
                package="rviz2",
                executable="rviz2",
                namespace=given["namespace"],
                arguments=arguments,
            )
        )
    return nodes


def generate_launch_description() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_nodes)])
