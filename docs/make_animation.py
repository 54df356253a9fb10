"""Draw the README's animation: `scripts/with-ros python docs/make_animation.py`."""

import itertools
from pathlib import Path

from PIL import Image

from skin_detection_ros.output.overlay import caption, draw_overlay
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.simulation.scenes import open_simulated

pipeline, pictures = HandPipeline(), []
for frame in itertools.islice(open_simulated((480, 360)).play(), 108):
    result = pipeline.process(frame.bgr, frame.stamp, frame.depth, frame.camera)
    overlay = draw_overlay(frame.bgr, result, pipeline.settings)
    caption(overlay, "SIMULATED", 0, 0)
    pictures.append(Image.fromarray(overlay[:, :, ::-1]))
path = Path(__file__).with_name("simulated.webp")
pictures[0].save(
    path, save_all=True, append_images=pictures[3::3], duration=100, loop=0, quality=60
)
