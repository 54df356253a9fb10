import io

import numpy as np
import pytest
import trimesh
import yourdfpy

from skin_detection_ros.errors import InputError
from skin_detection_ros.io.joint_history import JointHistory
from skin_detection_ros.robot.description import parse_urdf
from skin_detection_ros.robot.kinematics import Kinematics
from skin_detection_ros.robot.loading import load_robot
from skin_detection_ros.settings import Settings

CHAIN = """<robot name="r">
<link name="a"/><link name="b"/><link name="c"/><link name="d"/>
<link name="e"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
<joint name="follow" type="revolute"><parent link="d"/><child link="e"/><axis xyz="0 1 0"/>
  <origin xyz="0 0 0.2"/><mimic joint="turn" multiplier="-2" offset="0.1"/></joint>
<joint name="turn" type="continuous"><parent link="a"/><child link="b"/>
  <origin xyz="0.1 0.2 0.3" rpy="0.3 -0.2 1"/><axis xyz="0.6 0 0.8"/></joint>
<joint name="slide" type="prismatic"><parent link="b"/><child link="c"/></joint>
<joint name="bolt" type="fixed"><parent link="c"/><child link="d"/><origin rpy="1 0 0"/></joint>
</robot>"""


def one_mesh(name, scale=""):
    shape = f'<geometry><mesh filename="{name}" {scale}/></geometry>'
    return f'<robot name="r"><link name="a"><visual>{shape}</visual></link></robot>'


def loaded(path, text, encoding="utf-8", **settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding)
    return load_robot(Settings(robot_description=path, **settings), "")


def test_kinematics_are_those_of_the_urdf_library():
    reference = yourdfpy.URDF.load(io.BytesIO(CHAIN.encode()), load_meshes=False)
    ours = Kinematics(parse_urdf(CHAIN.encode(), None), {"e"})
    assert ours.needed == ["slide", "turn"]
    for values in np.random.default_rng(0).uniform(-2, 2, (10, 2)):
        reference.update_cfg(joints := dict(zip(ours.needed, values, strict=True)))
        assert ours.poses(joints)["e"] == pytest.approx(reference.get_transform("e", "a"))


@pytest.mark.parametrize("kind", ["stl", "obj", "dae"])
@pytest.mark.parametrize(
    "name", ["../meshes/m.{1}", "package://arm/meshes/m.{1}", "file://{0}/meshes/m.{1}"]
)
def test_meshes_are_found_and_scaled(tmp_path, monkeypatch, name, kind):
    package = tmp_path / "share/arm"
    (package / "meshes").mkdir(parents=True)
    trimesh.creation.box((100, 200, 300)).export(package / f"meshes/m.{kind}")
    text = one_mesh(name.format(package, kind), 'scale="0.001 0.001 0.001"')
    robots = [loaded(package / "urdf/r.urdf", text)]
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    robots += [load_robot(Settings(), text)] * (not name.startswith(".."))
    for robot in robots:
        assert np.ptp(robot.model.points({}), axis=0) == pytest.approx((0.1, 0.2, 0.3), abs=0.002)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(tmp_path, encoding):
    assert loaded(tmp_path / "r.urdf", CHAIN.replace("\n", "\r\n") + "\r\n", encoding).model


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "missing"), (b"", "won't load"), (0, "millimetres")]
)
def test_a_bad_mesh_is_a_reason(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "m.stl").write_bytes(
            b"" if content == b"" else trimesh.creation.box(3 * [99]).export(file_type="stl")
        )
    robot = loaded(tmp_path / "r.urdf", one_mesh("m.stl"))
    assert (robot.model, cause in robot.fault.reason) == (None, True)


@pytest.mark.parametrize(
    ("text", "tool", "cause"),
    [
        (CHAIN[:400], "", "can't be read"),
        (CHAIN.replace("0.1 0.2", "${x} 0.2"), "", "xacro"),
        (CHAIN.replace('parent link="c"', 'parent link="e"'), "", "tree"),
        (CHAIN.replace("prismatic", "planar"), "", "planar"),
        ('<robot name="r"><link name="a"/></robot>', "", "no shapes"),
        (CHAIN, "ee 0 0 0 0.1", "nearest is 'e'"),
        (CHAIN, "e 0 0 50 30", "robot_tool needs"),
    ],
)
def test_a_bad_setting_is_refused_and_a_bad_topic_is_a_reason(tmp_path, text, tool, cause):
    with pytest.raises(InputError, match=cause):
        loaded(tmp_path / "r.urdf", text, robot_tool=tool)
    if not tool:
        assert cause in load_robot(Settings(), text).fault.reason
        assert load_robot(Settings(robot_description="none"), text) is None


@pytest.mark.parametrize("pose", ["0 0 1", "0 0 1 0 0 0 0", "0 0 1 90 0 0 1", "0 0 nan 0 0 0 1"])
def test_a_bad_camera_pose_is_refused(pose):
    with pytest.raises(InputError, match="camera_pose"):
        Settings(camera_pose=pose)


def test_joints_are_interpolated_to_the_stamp_and_go_stale():
    history = JointHistory()
    for stamp in np.arange(10, 11.01, 0.02):
        history.add(stamp, ["arm"], [2 * stamp])
    history.add(10.5, ["finger"], [0.04])
    assert history.at(10.511) == pytest.approx({"arm": 21.022, "finger": 0.04})
    assert history.at(11.03) == pytest.approx({"arm": 22.06})
    assert history.at(11.2) == history.at(9.8) == {}
    history.add(1, ["arm"], [0.5])  # a bag has looped
    assert history.at(1.01) == {"arm": 0.5}
