"""The robot that the settings and the `robot_description` topic name."""

from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..result import Status, Verdict
from ..settings import NO_ROBOT, Settings
from .description import MeshError, parse_urdf, read_urdf
from .model import RobotModel


class Robot(NamedTuple):
    model: RobotModel | None
    fault: Verdict | None = None  # why there is no model


def load_robot(settings: Settings, published: str) -> Robot | None:
    """None if there is no robot. A bad setting raises; other faults are reported in the status."""
    path = settings.robot_description
    if path == NO_ROBOT or not (path or published):
        return None
    try:
        urdf, folder = published.encode(), None
        if path:
            urdf, folder = read_urdf(path), Path(path).expanduser().absolute().parent
        return Robot(RobotModel(parse_urdf(urdf, folder), settings.tool()))
    except InputError as error:
        if path and not isinstance(error, MeshError):
            raise
        return Robot(None, Verdict(Status.DEGRADED, str(error)))
