"""hand.launch.py twice, under the namespaces `left` and `right`."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration, PythonExpression

from launch import LaunchDescription

PER_CAMERA = ("source", "image_topic", "depth_topic", "camera_info_topic", "params_file")


def generate_launch_description() -> LaunchDescription:
    single = PythonLaunchDescriptionSource(str(Path(__file__).with_name("hand.launch.py")))
    actions = []
    for device, side in enumerate(("left", "right")):
        topic = LaunchConfiguration(f"{side}_image_topic")
        defaults = {"source": PythonExpression(["'' if '", topic, f"' else '{device}'"])}
        arguments = {"namespace": side}
        for name in reversed(PER_CAMERA):
            text = f"`{name}` of hand.launch.py, for the {side} camera."
            default = defaults.get(name, "")
            actions.append(
                DeclareLaunchArgument(f"{side}_{name}", default_value=default, description=text)
            )
            arguments[name] = LaunchConfiguration(f"{side}_{name}")
        actions.append(
            GroupAction([IncludeLaunchDescription(single, launch_arguments=arguments.items())])
        )
    return LaunchDescription(actions)
