"""Draw the README's animation: `scripts/with-ros python docs/make_animation.py`."""

import itertools
from pathlib import Path

from PIL import Image

from skin_detection_ros.output.overlay import caption, draw_overlay
from skin_detection_ros.output.speed import Limits, by_separation
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.simulation.arm import VISIT
from skin_detection_ros.simulation.scenes import open_simulated_robot

source, pipeline, pictures = open_simulated_robot((560, 420)), HandPipeline(), []
pipeline.describe_robot(source.urdf)
for frame in itertools.islice(source.play(), round(VISIT * source.rate)):
    result = pipeline.process_frame(frame)
    source.set_speed(scale := by_separation(result.separation, Limits()).scale)
    overlay = draw_overlay(frame.bgr, result, pipeline.settings)
    caption(overlay, f"SIMULATED   speed_scale {scale:.2f}", 0, 0)
    pictures.append(Image.fromarray(overlay[:, :, ::-1]))
path = Path(__file__).with_name("simulated.webp")
pictures[0].save(
    path, save_all=True, append_images=pictures[3::3], duration=100, loop=0, quality=55
)
