"""ROS parameter files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from ..errors import InputError

EVERY_NODE = "/**"


def read_sections(path: Path) -> list[tuple[str, dict[str, Any]]]:
    """Each node name in the file, with the parameters under it."""
    try:
        # Libyaml, as ROS uses.
        trees = list(yaml.load_all(path.expanduser().read_bytes(), yaml.CSafeLoader))
    except (OSError, yaml.YAMLError) as error:
        raise InputError(
            f"The parameter file {path} won't load: {error}. Lay it out as config/hand.yaml."
        ) from error
    return [section for tree in trees for section in _sections(tree, "")]


def _sections(tree: Any, title: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for key, value in tree.items() if isinstance(tree, dict) else ():
        if key == "ros__parameters" and isinstance(value, dict):
            yield title, {str(name): own for name, own in value.items() if name != "use_sim_time"}
        else:
            yield from _sections(value, f"{title}/{key}" if title else str(key))


def parameter_file(node: str, values: dict[str, Any]) -> str:
    """Text is always quoted, since ROS would take some of it for numbers."""

    class Dumper(yaml.SafeDumper):
        pass

    class Text(str):
        pass

    Dumper.add_representer(
        Text, lambda to, text: to.represent_scalar("tag:yaml.org,2002:str", text, '"')
    )
    quoted = {name: Text(v) if isinstance(v, str) else v for name, v in values.items()}
    tree = {f"{EVERY_NODE}/{node}": {"ros__parameters": quoted}}
    return yaml.dump(tree, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=10_000)
