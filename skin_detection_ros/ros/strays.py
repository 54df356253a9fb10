"""Parameters that were meant for a node and would be ignored: misspelt, or under another name."""

import difflib
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from rclpy.node import Node

from ..errors import InputError
from ..settings import no_such


def refuse_strays(node: Node) -> None:
    """Call it once all of the node's parameters are declared."""
    known, given = node.get_parameters_by_prefix("").keys(), node._parameter_overrides.keys()

    def is_ours(name: str) -> bool:
        return bool(difflib.get_close_matches(name, known, cutoff=0.75))

    for name in sorted(given - known):
        complaint = no_such("parameter", name, known)
        if is_ours(name):
            raise InputError(complaint)
        node.get_logger().warning(complaint)  # it may be another node's, under /**

    for flag, file in itertools.pairwise(sys.argv):
        if flag == "--params-file":
            ours = {
                title: names
                for tree in yaml.compose_all(Path(file).read_bytes(), yaml.CSafeLoader)  # as ROS's
                for title, names in _sections(tree)
                if names and all(map(is_ours, names))
            }
            # A title with a namespace is taken to be for a second node of this kind.
            lost = [title for title in ours if "/" not in title.strip("/").removeprefix("**/")]
            if lost and not any(names <= given for names in ours.values()):
                raise InputError(
                    f"{file} has this node's parameters under {lost[0]!r}, which does not match "
                    f"{node.get_fully_qualified_name()}. Write '/**/{node.get_name()}' there."
                )


def _sections(tree: Any, title: str = "") -> Iterator[tuple[str, set[str]]]:
    """Each node's title in a parameter file, and the names under it but use_sim_time."""
    for key, value in tree.value if isinstance(tree, yaml.MappingNode) else ():
        if key.value == "ros__parameters" and isinstance(value, yaml.MappingNode):
            yield title, {name.value for name, _ in value.value} - {"use_sim_time"}
        else:
            yield from _sections(value, f"{title}/{key.value}" if title else key.value)
