"""hand.launch.py twice, under the namespaces `left` and `right`."""

from pathlib import Path

from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.logging import get_logger
from launch.substitutions import LaunchConfiguration

from launch import Action, LaunchContext, LaunchDescription
from skin_detection_ros.ros.launch_arguments import argument_warnings

SIDES = ("left", "right")
PER_CAMERA = ("source", "image_topic", "depth_topic", "camera_info_topic", "params_file")


def _cameras(context: LaunchContext) -> list[Action]:
    own = [f"{side}_{name}" for side in SIDES for name in PER_CAMERA]
    for warning in argument_warnings(context.launch_configurations, own):
        get_logger("two_cameras").warning(warning)
    single, groups = str(Path(__file__).with_name("hand.launch.py")), []
    for device, side in enumerate(SIDES):
        given = {n: LaunchConfiguration(f"{side}_{n}").perform(context) for n in PER_CAMERA}
        if not (given["source"] or given["image_topic"]):
            given["source"] = str(device)
        arguments = {**given, "namespace": side}.items()
        source = PythonLaunchDescriptionSource(single)
        groups.append(GroupAction([IncludeLaunchDescription(source, launch_arguments=arguments)]))
    return groups


def generate_launch_description() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(
            f"{side}_{name}", default_value="", description=f"`{name}` for the {side} camera."
        )
        for side in SIDES
        for name in PER_CAMERA
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_cameras)])
