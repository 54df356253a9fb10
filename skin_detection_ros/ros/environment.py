"""The environment that the nodes are started in."""

import os
import random
import shutil
from pathlib import Path
from subprocess import Popen
from typing import Any

from ament_index_python.packages import get_package_prefix, get_package_share_directory

PACKAGE = "skin_detection_ros"
_OWN_TRANSPORT = (
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTDDS_BUILTIN_TRANSPORTS",
)
_OWN_FILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")
_MIN_SHARED_MEMORY = 512 << 20  # each node takes 32 MiB, and Docker gives only 64 by default


def transport_settings() -> dict[str, str]:
    """Environment variables for fast transport of large images, except those the user has set."""
    # Without these, malloc maps and unmaps every frame's buffers.
    settings = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
    settings["MALLOC_ARENA_MAX"] = "1"  # so that each thread does not keep buffers of its own
    settings = {name: value for name, value in settings.items() if name not in os.environ}
    has_own = any(map(os.environ.get, _OWN_TRANSPORT)) or any(map(os.path.exists, _OWN_FILES))
    if not has_own and shutil.disk_usage("/dev/shm").total >= _MIN_SHARED_MEMORY:
        # Fast DDS 3 prefers another name but reads this one. With both it loads the file twice.
        profiles = Path(get_package_share_directory(PACKAGE), "config", "fastdds.xml")
        settings["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(profiles)
    return settings


def isolate() -> None:
    """Restrict discovery to this machine, so that no real robot receives these messages."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
    os.environ.setdefault("ROS_DOMAIN_ID", str(random.randint(60, 100)))


def start_node(executable: str, namespace: str, parameters: dict, **options: Any) -> Popen:
    """Start an installed node as the launch file would. `options` are those of Popen."""
    environment = {**os.environ, **transport_settings()}
    return Popen(node_command(executable, namespace, parameters), env=environment, **options)


def node_command(executable: str, namespace: str, parameters: dict) -> list[str]:
    """The command that runs an installed node, as `ros2 run` would."""
    path = Path(get_package_prefix(PACKAGE), "lib", PACKAGE, executable)
    command = [str(path), "--ros-args", "-r", f"__ns:={namespace}"]
    for name, value in parameters.items():
        quoted = "'{}'".format(value.replace("'", "''")) if isinstance(value, str) else value
        command += ["-p", f"{name}:={quoted}"]
    return command
