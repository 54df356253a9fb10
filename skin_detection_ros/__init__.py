"""Hand masks and regions for a robot's planner. Start at `pipeline.HandPipeline`."""

# The ROS build generates `msg` in a second copy of this package, and may replace this file.
from pkgutil import extend_path

__path__ = extend_path(__path__, __name__)
