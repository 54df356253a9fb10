"""Reading a URDF and extra tool capsules into joints and meshes."""

import io
import os
import re
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np

from ..errors import InputError
from ..settings import Capsule

_MAX_BYTES = 16 << 20
_LONGEST = 20.0  # metres; a longer link has its mesh in millimetres


class MeshError(InputError):
    """The URDF is valid, but a mesh file that it names is missing or bad."""


class Description(NamedTuple):
    root: str
    joints: list[Any]  # yourdfpy joints, parents first
    meshes: dict[str, Any]  # trimesh meshes by link name, in the link's frame


def read_urdf(path: str) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"robot_description can't be read: {error}. Give the path of a URDF file."
        ) from error


def parse_urdf(urdf: bytes, folder: Path | None) -> Description:
    """Relative meshes lie in `folder`. A link's visuals are used, or else its collisions."""
    import trimesh  # these two are slow to import
    import yourdfpy

    try:
        if len(urdf) > _MAX_BYTES:
            raise ValueError(f"it is larger than {_MAX_BYTES >> 20} MB")
        tree = ElementTree.fromstring(urdf.strip())  # yourdfpy would accept a truncated file
        if any("xacro}" in element.tag for element in tree.iter()) or b"${" in ElementTree.tostring(
            tree
        ):
            raise ValueError("it is a xacro file, which `xacro FILE > robot.urdf` expands")
        clean = io.BytesIO(ElementTree.tostring(tree))
        robot = yourdfpy.URDF.load(clean, build_scene_graph=False, load_meshes=False).robot
        root, joints = _chain(robot)
    except (ElementTree.ParseError, ValueError, KeyError, AttributeError, TypeError) as error:
        raise InputError(f"The URDF can't be read: {error}. Check it with check_urdf.") from error
    meshes = {
        link.name: trimesh.util.concatenate([_mesh(part, folder) for part in parts])
        for link in robot.links
        if (parts := link.visuals or link.collisions)
    }
    if not meshes:
        raise InputError("The URDF has no shapes. Give its links <visual> or <collision> elements.")
    return Description(root, joints, meshes)


def _chain(robot: Any) -> tuple[str, list[Any]]:
    links = {link.name for link in robot.links}
    roots = links - {joint.child for joint in robot.joints}
    if len(roots) != 1:
        raise ValueError(f"it has {len(roots)} root links and needs one")
    reached, joints = [*roots], []
    for link in reached:
        own = [j for j in robot.joints if j.parent == link and j.child in links - {*reached}]
        joints += own
        reached += [joint.child for joint in own]
    if len(joints) != len(robot.joints):
        raise ValueError("its joints do not join its links into one tree")
    for joint in joints:
        if joint.type not in ("fixed", "revolute", "continuous", "prismatic"):
            raise ValueError(f"joint_states can't move {joint.name}, a {joint.type} joint")
    return reached[0], joints


def _mesh(part: Any, folder: Path | None) -> Any:
    import trimesh

    shape = part.geometry
    if shape.box:
        mesh = trimesh.creation.box(shape.box.size)
    elif shape.cylinder:
        mesh = trimesh.creation.cylinder(shape.cylinder.radius, shape.cylinder.length)
    elif shape.sphere:
        mesh = trimesh.creation.icosphere(radius=shape.sphere.radius)
    elif shape.mesh:
        mesh = _load(shape.mesh.filename, folder)
        mesh.vertices *= 1.0 if shape.mesh.scale is None else shape.mesh.scale
        if mesh.extents.max() > _LONGEST:
            raise MeshError(
                f"The robot's mesh {shape.mesh.filename} is {mesh.extents.max():.0f} m long. If it "
                'is in millimetres, give it scale="0.001 0.001 0.001".'
            )
    else:
        raise InputError("The URDF has a <geometry> that is no box, cylinder, sphere or mesh.")
    return mesh if part.origin is None else mesh.apply_transform(part.origin)


def _load(name: str, folder: Path | None) -> Any:
    import trimesh

    path = next((path for path in _places(name, folder) if path.is_file()), None)
    if path is None:
        raise MeshError(
            f"The robot's mesh {name} is missing. Source the workspace that has it, or give "
            "robot_description a file that lies in its package."
        )
    try:
        scene: Any = trimesh.load(path, force="scene", skip_materials=True)
        parts = (scene.convert_units("meters") if scene.units else scene).dump()
        mesh: Any = trimesh.util.concatenate(
            [trimesh.Trimesh(p.vertices, p.faces) for p in parts if hasattr(p, "faces")]
        )
        if not mesh.area > 0:
            raise ValueError("it has no faces")
    except Exception as error:  # each of trimesh's loaders has errors of its own
        raise MeshError(f"The robot's mesh {path} won't load: {error}. Export it again.") from error
    return mesh


def _places(name: str, folder: Path | None) -> list[Path]:
    """Candidate paths of a mesh: near the URDF file first, and then in the sourced workspaces."""
    folders = [folder, *folder.parents] if folder else []
    if not name.startswith("package://"):
        path = Path(unquote(name.removeprefix("file://")))
        return [path] if path.is_absolute() else [root / path for root in folders[:2]]
    prefixes = re.findall(f"[^{os.pathsep}]+", os.environ.get("AMENT_PREFIX_PATH", ""))
    inside = Path(name.removeprefix("package://"))
    places = [root / inside for root in (*folders, *(Path(p, "share") for p in prefixes))]
    return places + [root.joinpath(*inside.parts[1:]) for root in folders[:2]]


def capsule_mesh(capsule: Capsule) -> Any:
    import trimesh

    start, end = np.array(capsule.start), np.array(capsule.end)
    mesh = trimesh.creation.icosphere(radius=capsule.radius)
    mesh.vertices += np.where((mesh.vertices @ (end - start) > 0)[:, None], end, start)
    return mesh
