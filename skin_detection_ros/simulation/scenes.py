"""The scenes that play on the simulated bench."""

import itertools
from collections.abc import Iterator
from functools import partial
from math import sin

from ..geometry.frame import Frame
from ..io.frames import Source
from ..io.media import DEFAULT_RATE
from . import arm
from .bench import DARK, LIGHT, Actor, Bench, Pose, View


def working_scene(size: tuple[int, int] = (640, 480)) -> Bench:
    """A light and a dark hand that reach over the bench."""

    def right(t: float) -> Pose:
        return Pose(
            0.15 + 0.08 * sin(1.1 * t), 0.06 * sin(1.7 * t) + 0.05, 0.68, -0.3 + 0.2 * sin(t)
        )

    def left(t: float) -> Pose:
        depth = 0.66 + 0.06 * sin(0.9 * t)
        return Pose(-0.18 + 0.06 * sin(0.8 * t), 0.07 - 0.05 * sin(1.3 * t), depth, 0.35)

    return Bench([Actor(right, LIGHT), Actor(left, DARK, (120, 120, 110), left=True)], size)


def warm_up_views() -> Iterator[View]:
    """A few small frames that exercise every kernel."""
    hand = Actor(lambda t: Pose(0.2 * t, 0.0, 0.5), LIGHT)
    part = Actor(lambda t: Pose(t - 0.4, 0.0), (200, 60, 30), is_box=True)
    views = list(map(Bench([hand, part], (192, 144)).view, (0.0, 0.05, 0.1, 0.15)))
    views[-1].bgr[:20, :20] = 0.7 * views[-1].bgr[:20, :20]  # a shadow
    return iter(views)


def open_simulated(size: tuple[int, int]) -> Source:
    bench = working_scene(size)

    def play() -> Iterator[Frame]:
        for index in itertools.count():
            stamp = index / DEFAULT_RATE
            view = bench.view(stamp)
            yield Frame(view.bgr, stamp, f"simulated_{index:06d}", view.depth, bench.camera)

    return Source(play, DEFAULT_RATE)


def open_simulated_robot(size: tuple[int, int]) -> Source:
    """The simulated cell with its arm, which runs at full speed until `set_speed` is called."""
    bench, speeds = arm.robot_bench(size), [1.0]

    def play() -> Iterator[Frame]:
        progress = 0.0
        for index in itertools.count():
            stamp, joints = index / DEFAULT_RATE, arm.joints_at(progress)
            bgr, depth, _ = arm.with_arm(bench.view(stamp), bench, joints)
            yield Frame(
                bgr, stamp, f"simulated_{index:06d}", depth, bench.camera, joints, arm.CAMERA_POSE
            )
            progress += speeds[0] / DEFAULT_RATE

    return Source(
        play, DEFAULT_RATE, urdf=arm.URDF.read_text(), set_speed=partial(speeds.__setitem__, 0)
    )
