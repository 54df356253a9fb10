"""The real node, whose pixel stage raises while the file named by the first argument exists."""

import sys
from pathlib import Path

from skin_detection_ros.methods import guided
from skin_detection_ros.ros.process import run_node

switch, hand_mask = Path(sys.argv.pop(1)), guided.hand_mask
guided.hand_mask = lambda *args: 1 / 0 if switch.exists() else hand_mask(*args)
sys.exit(run_node("hand_node"))
