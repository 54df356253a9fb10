"""Each of our loops that OpenCV has a counterpart for, timed beside that counterpart."""

import timeit
from functools import partial

import cv2
from footage import data_parser, frames
from peers import ycrcb_rule

from skin_detection_ros.geometry.regions import Regions
from skin_detection_ros.offline.scores import format_table
from skin_detection_ros.output.margin import dilate
from skin_detection_ros.scene.change import thumbnail

DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (21, 21))


def main() -> None:
    data, rows = data_parser(__doc__).parse_args().data, {}
    cv2.setNumThreads(0)
    for size in ((128, 96), (640, 480), (1920, 1080)):
        bgr, _ = next(frames(data, "coffee.mp4", size))
        mask, small = ycrcb_rule(bgr), thumbnail(bgr).shape[1::-1]
        pairs = {
            "labelling": (partial(Regions, mask), partial(cv2.connectedComponentsWithStats, mask)),
            "thumbnail": (
                partial(thumbnail, bgr),
                partial(cv2.resize, bgr, small, interpolation=cv2.INTER_AREA),
            ),
            "dilation by 10": (partial(dilate, mask, 10), partial(cv2.dilate, mask, DISC)),
        }
        row = rows["{}x{}".format(*size)] = {}
        for name, calls in pairs.items():
            ours, theirs = (min(timeit.repeat(call, number=10, repeat=7)) for call in calls)
            row[name] = theirs / ours
    print(format_table(rows, "times faster than OpenCV"))


if __name__ == "__main__":
    main()
