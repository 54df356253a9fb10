"""Everything but the hands: the robot, the intrusions, and whether the cell is really seen."""

from typing import NamedTuple

import numpy as np

from ..geometry.frame import Frame
from ..models.loading import Models
from ..output.intrusions import report_intrusions
from ..output.ranging import Ranging
from ..result import Hand, Intrusion, Separation, Status, Verdict, worst
from ..robot.presence import Presence
from ..scene.cell.cell import Cell
from ..scene.cell.intrusions import painted
from ..scene.cell.watch import Change, People, Sighting
from ..scene.change import grown
from ..scene.depth_supply import DepthSupply
from ..scene.timeline import Moment

_ARMS_REACH = 16  # thumbnail pixels from an intrusion, within which the robot may hide its hand


class Around(NamedTuple):
    """But for the last two, these are the fields of a `Result`."""

    hands: list[Hand]
    sight: Verdict
    intrusions: list[Intrusion]
    separation: Separation | None
    robot_cover: np.ndarray | None
    occluded: np.ndarray  # masks for the tracker's `Scene`
    empty: np.ndarray | None


class Surroundings:
    def __init__(self) -> None:
        self.cell, self._depth, self._robot = Cell(), DepthSupply(), Presence()

    def reset(self, models: Models, keep_reference: bool) -> None:
        self._depth, self._robot = DepthSupply(), Presence()
        if not keep_reference:
            self.cell.use(models.stored)
            self.cell.forget()

    def capture_reference(self, models: Models) -> None:
        self.cell.use(models.stored)
        self.cell.capture()
        self._depth = DepthSupply()

    def observe(
        self,
        frame: Frame,
        small: np.ndarray,
        moment: Moment,
        sight: Verdict,
        hands: list[Hand],
        people: People,
        ranging: Ranging,
        models: Models,
        adapting: bool,
    ) -> Around:
        """`small` is the thumbnail as the camera took it, and `sight` what it says by itself."""
        settings, zones, shape = models.settings, models.zones, small.shape[:2]
        self.cell.use(models.stored)
        cell = self.cell if settings.fixed_camera else None
        depth, depth_fault = self._depth.check(frame, shape, cell, ranging.has_wrong_units)
        robot, robot_fault = self._robot.place(
            models.robot, frame, depth, shape, settings.robot_padding, moment
        )
        sight = worst(sight, robot_fault)

        masks = (robot.mask, robot.in_front) if robot else (None, None)
        change = Change([], np.zeros(shape, np.uint8), None, None)
        if cell and sight.state != Status.BLIND:
            sighting = Sighting(small, depth, people, zones.watched(shape), *masks)
            change = cell.observe(sighting, moment.interval, sight.state == Status.OK, adapting)
        else:
            self.cell.skip(moment.interval)

        occluded = np.zeros(shape, np.uint8)
        if robot:
            intruding = painted(change.blobs, shape)
            hands = self._robot.real_hands(hands, robot, intruding, change.empty)
            occluded = robot.mask & grown(intruding & grown(robot.mask, 2), _ARMS_REACH)
        intrusions = report_intrusions(change, frame, hands, masks[0])
        intrusions = list(filter(zones.in_depth_range, intrusions))
        hands = [hand for hand in hands if zones.keeps(hand, frame.bgr.shape[:2])]
        sight = worst(sight, change.fault, depth_fault)
        if not robot:
            return Around(hands, sight, intrusions, None, None, occluded, change.empty)
        separation = (
            None if sight.state == Status.BLIND else robot.separation([*hands, *intrusions])
        )
        return Around(hands, sight, intrusions, separation, robot.cover, occluded, change.empty)
