"""Settings as ROS parameters."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from ..errors import InputError
from ..settings import SPECS, Settings, allowed_values, no_such


def declare_settings(node: Node, apply: Callable[[dict[str, Any]], None]) -> Settings:
    """Declare every setting, after the node's other parameters, and return the starting values.

    `apply` gets each later change and may refuse it with an InputError. The node must allow
    undeclared parameters, so that a misspelt name gets here and is answered with the nearest.
    """
    settings = Settings(**{k: p.value for k, p in node._parameter_overrides.items() if k in SPECS})
    for name in SPECS:
        node.declare_parameter(name, getattr(settings, name), _describe(name), ignore_override=True)
    log_overrides(node)

    def on_set(parameters: list[Parameter]) -> SetParametersResult:
        ours = [p for p in parameters if p.name in SPECS or not node.has_parameter(p.name)]
        try:
            apply({parameter.name: parameter.value for parameter in ours})
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)
    return settings


def declare_fixed(node: Node, name: str, default: Any, description: str) -> Any:
    """Declare a read-only parameter and return its value. An int is accepted for a float or str."""
    descriptor = ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)
    value, kind = node.declare_parameter(name, default, descriptor).value, type(default)
    if type(value) is not kind and not (type(value) is int and kind in (float, str)):
        raise InputError(f"{name} must be of the same type as {default!r}, not {value!r}.")
    return kind(value)


def log_overrides(node: Node) -> None:
    """Log which parameters ROS gave the node. Call it after declaring all of them.

    An unknown name is only a warning, because under `/**` it may be meant for another node.
    """
    known, given = node.get_parameters_by_prefix("").keys(), node._parameter_overrides.keys()
    for name in sorted(given - known):
        node.get_logger().warning(f"{no_such('parameter', name, known)} It is ignored.")
    applied = ", ".join(sorted(given & known - {"use_sim_time"})) or "none"
    node.get_logger().info(
        f"Parameters set for {Path(sys.argv[0]).name}: {applied}. A parameter file applies only "
        f"under the node's name: '/**/{node.get_name()}'."
    )


def _describe(name: str) -> ParameterDescriptor:
    spec = SPECS[name]
    descriptor = ParameterDescriptor(
        description=spec.metadata["description"],
        additional_constraints=allowed_values(name),
        dynamic_typing=True,  # or `2` would be refused for `2.0`
    )
    if "range" in spec.metadata:
        least, most = spec.metadata["range"]
        if spec.type is int:
            descriptor.integer_range = [IntegerRange(from_value=least, to_value=most, step=1)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(from_value=least, to_value=most)]
    return descriptor
