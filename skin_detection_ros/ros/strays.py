"""Parameters that were meant for a node and would be ignored: misspelt, or under another name."""

import difflib
import itertools
import sys
from pathlib import Path

from rclpy.node import Node

from ..errors import InputError
from ..io.parameter_files import EVERY_NODE, read_sections
from ..settings import no_such


def refuse_strays(node: Node) -> None:
    """Call it once all of the node's parameters are declared.

    ROS tells a node only the values that reached it, so the files are read for those that did not.
    """
    known, given = node.get_parameters_by_prefix("").keys(), node._parameter_overrides.keys()
    files = [file for flag, file in itertools.pairwise(sys.argv) if flag == "--params-file"]
    sections = [(file, *section) for file in files for section in read_sections(Path(file))]
    shared = {name for _, title, names in sections if title == EVERY_NODE for name in names}

    def is_ours(name: str) -> bool:
        return bool(difflib.get_close_matches(name, known, cutoff=0.75))

    for name in sorted(given - known):
        complaint = no_such("parameter", name, known)
        if is_ours(name) and name not in shared:
            raise InputError(complaint)
        node.get_logger().warning(complaint)  # it may be another node's

    applied = {file for file, _, names in sections if names and names.keys() <= given}
    for file, title, names in sections:
        # A title with a namespace is taken to be for a second node of this kind.
        is_for_another = "/" in title.strip("/").removeprefix("**/")
        if (names.keys() & known) - given and not (is_for_another and file in applied):
            complaint = (
                f"{file} has this node's parameters under {title!r}, which does not match "
                f"{node.get_fully_qualified_name()}. Write '/**/{node.get_name()}' there."
            )
            if (
                all(map(is_ours, names))
                and not is_for_another
                and file not in applied
                and len(sections) == 1
            ):
                raise InputError(complaint)
            node.get_logger().warning(complaint)
