"""The stage after hand detection: the robot, intrusions, and checks of the view and the depth."""

from typing import NamedTuple

import numpy as np

from ..models.loading import Models
from ..output.intrusions import report_intrusions
from ..output.margin import whole_mask
from ..result import Hand, Result, Status, worst
from ..robot.self_filter import SelfFilter
from ..scene.cell.cell import Cell
from ..scene.cell.change_detector import Change, People, Thumbnails
from ..scene.cell.intrusions import blobs_mask
from ..scene.change import dilated
from ..scene.depth_supply import DepthSupply
from .step import Step

# A hand may be hidden behind the robot within this many thumbnail pixels of an intrusion.
_ARMS_REACH = 16


class Observed(NamedTuple):
    result: Result
    occluded: np.ndarray  # these two are for the tracker; see `Scene`
    empty: np.ndarray | None


class Surroundings:
    def __init__(self) -> None:
        self.cell, self._depth, self._robot = Cell(), DepthSupply(), SelfFilter()

    def reset(self, models: Models, keep_reference: bool) -> None:
        self._depth, self._robot = DepthSupply(), SelfFilter()
        if not keep_reference:
            self.cell.use(models.stored)
            self.cell.forget()

    def capture_reference(self, models: Models) -> None:
        self.cell.use(models.stored)
        self.cell.capture()
        self._depth = DepthSupply()

    def observe(
        self, step: Step, hands: list[Hand], people: People, has_wrong_units: bool
    ) -> Observed:
        """`has_wrong_units` says that the depth contradicts the hands' sizes."""
        frame, small, moment, models = step.frame, step.raw_thumbnail, step.moment, step.models
        settings, zones, shape = models.settings, models.zones, small.shape[:2]
        self.cell.use(models.stored)
        cell = self.cell if settings.fixed_camera else None
        depth, depth_fault = self._depth.check(frame, shape, cell, has_wrong_units)
        robot, robot_fault = self._robot.place(
            models.robot, frame, depth, shape, settings.robot_padding, moment
        )
        sight = worst(step.quality, robot_fault)

        masks = (robot.mask, robot.in_front) if robot else (None, None)
        change = Change([], np.zeros(shape, np.uint8), None, None)
        if cell and sight.state != Status.BLIND:
            thumbnails = Thumbnails(small, depth, people, zones.watched(shape), *masks)
            change = cell.observe(
                thumbnails, moment.interval, sight.state == Status.OK, step.adapting
            )
            if step.may_store:
                change = change._replace(fault=cell.store_once() or change.fault)
        else:
            self.cell.skip(moment.interval)

        occluded = np.zeros(shape, np.uint8)
        if robot:
            intruding = blobs_mask(change.blobs, shape)
            hands = self._robot.real_hands(hands, robot, intruding, change.empty)
            occluded = robot.mask & dilated(intruding & dilated(robot.mask, 2), _ARMS_REACH)
        intrusions = report_intrusions(change, frame, hands, masks[0])
        intrusions = list(filter(zones.in_depth_range, intrusions))
        hands = [hand for hand in hands if zones.keeps(hand, frame.bgr.shape[:2])]
        sight = worst(sight, change.fault, depth_fault)
        separation = None
        if robot and sight.state != Status.BLIND:
            separation = robot.separation([*hands, *intrusions])
        mask = whole_mask(hands, settings.mask_margin, frame.bgr.shape[:2])
        result = Result(mask, hands, sight, intrusions, separation, robot.cover if robot else None)
        return Observed(result, occluded, change.empty)
