"""The real node, whose pixel stage raises while the file named by the first argument exists."""

import sys
from pathlib import Path

from skin_detection_ros.output import hands
from skin_detection_ros.ros.process import run_node

switch, hand_mask = Path(sys.argv.pop(1)), hands.hand_mask
hands.hand_mask = lambda *args: 1 / 0 if switch.exists() else hand_mask(*args)
sys.exit(run_node("hand_node"))
